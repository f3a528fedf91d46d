#include "common/mappings.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

// A line starts with "START-END ".
static bool covers(struct str line, uintptr_t address) {
    uint64_t start = str_take_hex(&line);
    str_eat(&line, "-");
    uint64_t end = str_take_hex(&line);
    return start <= address && address < end;
}

struct str mapped_file_at(const void *address) {
    static char bytes[2 * PATH_MAX];
    struct str path = STR("");
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return path;
    // A byte at a time is slow but plain, and a process does this once, as it ends.
    size_t length = 0;
    while (length < sizeof bytes && read(fd, &bytes[length], 1) == 1) {
        if (bytes[length] != '\n') {
            length++;
            continue;
        }
        struct str line = {bytes, length};
        if (covers(line, (uintptr_t)address)) {
            path = str_from(line, str_index(line, '/'));
            break;
        }
        length = 0;
    }
    close(fd);
    return path;
}
