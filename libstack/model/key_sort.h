// Sorts rows that may be in any order.
#pragma once

#include "model/ranks.h"

// Fills `order` with the numbers of all rows, sorted. Returns false if memory runs out.
bool key_sort(const struct ranks *ranks, int threads, uint32_t *order);
