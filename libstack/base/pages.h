// Advice to the kernel about large allocations, whose page faults would otherwise cost more than
// parsing. The kernel may ignore it, which costs only speed.
#pragma once

#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

// Asks for huge pages behind memory that will fill up in time.
void prefer_huge_pages(void *memory, size_t size);

// Does the same, and asks for all the pages at once. It is for memory that will soon be used
// throughout, such as a hash table. There a page is read before it is written, which takes two
// faults, and the second interrupts every other thread.
void prepare_pages(void *memory, size_t size);
