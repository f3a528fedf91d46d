#include "base/room.h"

#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/str.h"

#define LARGEST_INPUT ((size_t)2 << 30)
enum { INPUT_SHARE = 8 };

static size_t resource_limit(void) {
    struct rlimit address_space;
    struct rlimit data;
    if (getrlimit(RLIMIT_AS, &address_space) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return SIZE_MAX;
    return MIN(address_space.rlim_cur, data.rlim_cur);
}

// Swap may add as much again.
static size_t machine_limit(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    if (pages <= 0)
        return SIZE_MAX;
    return 2 * (size_t)pages * (size_t)sysconf(_SC_PAGESIZE);
}

size_t room_in_memory(void) {
    size_t allowed = resource_limit();
    size_t machine = machine_limit();
    return MIN(allowed, machine);
}

size_t room_for_input(void) {
    size_t share = resource_limit() / INPUT_SHARE;
    return MIN(share, LARGEST_INPUT);
}
