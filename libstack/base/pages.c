#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FEWEST_PREPARED_BYTES = 64 << 10 };

// Whole pages, or the kernel would split the mapping and realloc could no longer remap it.
static void advise(void *memory, size_t size, int advice) {
    size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - lead, size + lead, advice);
}

void prefer_huge_pages(void *memory, size_t size) {
    if (size >= HUGE_PAGE)
        advise(memory, size, MADV_HUGEPAGE);
}

void prepare_pages(void *memory, size_t size) {
    if (size < FEWEST_PREPARED_BYTES)
        return;
    prefer_huge_pages(memory, size);
#ifdef MADV_POPULATE_WRITE // since Linux 5.14
    advise(memory, size, MADV_POPULATE_WRITE);
#endif
}
