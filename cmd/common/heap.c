// By default glibc gives freed memory back at once, and each thread has a heap of its own. A run
// then takes a page fault for the same memory many times.
//
// The heap asks for no huge pages. Those gain a tenth where free memory is at hand, but lose more
// than that in a virtual machine that returns its free memory to the host.
#include "common/heap.h"

#include <malloc.h>

void heap_prepare(void) {
#ifdef __GLIBC__
    enum {
        LARGEST_IN_HEAP = 4 << 20, // a mapped array grows without being copied, and leaves no hole
        MOST_KEPT_FREE = 32 << 20,
        GROWTH = 1 << 20,
    };
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT_FREE);
    mallopt(M_TOP_PAD, GROWTH);
#endif
}
