// With small pages, a tenth of a run goes to page faults and to misses of the TLB. So the start of
// the heap gets huge pages. Larger arrays are mapped by themselves, and ask for their own.
#include "common/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/arena.h"

#ifdef __GLIBC__
enum {
    RESERVED = 128 << 20,       // address space, which takes no memory until it is used
    LARGEST_IN_HEAP = 4 << 20,  // a mapped array grows without being copied, and leaves no hole
    USUAL_PADDING = 128 << 10,  // glibc's default
    MORE_THAN_IS_FREE = 1 << 20 // at the start of a run
};

// Where address space is scarce, larger arrays may need what the heap would only reserve.
static bool has_limits(void) {
    struct rlimit space;
    struct rlimit data;
    if (getrlimit(RLIMIT_AS, &space) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return true;
    return space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

void heap_prepare(void) {
    if (has_limits())
        return;
    mallopt(M_ARENA_MAX, 1); // the heaps of other threads would have small pages
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);

    // One allocation with much padding makes the heap grow at once. It is not one of those that
    // memory.c watches, since its failure does no harm.
    char *start = sbrk(0);
    mallopt(M_TOP_PAD, RESERVED);
    void *volatile probe = aligned_alloc(sizeof(void *), MORE_THAN_IS_FREE);
    mallopt(M_TOP_PAD, USUAL_PADDING);
    free(probe);
    char *end = sbrk(0);
    prefer_huge_pages(start, (size_t)(end - start));
}
#else
void heap_prepare(void) {
}
#endif
