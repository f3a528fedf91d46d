// By default glibc gives freed memory back at once, and so a run takes a page fault for the same
// memory many times.
//
// Two further steps were measured, and lose. One heap for all threads slows the reading of DWARF.
// Huge pages gain a tenth where free memory is at hand, but lose more in a virtual machine that
// returns its free memory to the host.
#include "common/heap.h"

#include <malloc.h>

void heap_prepare(void) {
#ifdef __GLIBC__
    enum {
        LARGEST_IN_HEAP = 4 << 20, // a mapped array grows without being copied, and leaves no hole
        MOST_KEPT_FREE = 32 << 20,
        GROWTH = 1 << 20,
    };
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT_FREE);
    mallopt(M_TOP_PAD, GROWTH);
#endif
}
