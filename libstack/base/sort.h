// A stable radix sort, for the hot paths where qsort's call per comparison would dominate.
#pragma once

#include "base/vec.h"

// An item to sort.
struct keyed {
    uint64_t key;   // Items are sorted by this, smallest first.
    uint64_t value; // This is the caller's, and moves with the key.
};

// An array of items.
typedef VEC(struct keyed) keyed_vec;

// Sorts items, using `scratch`, which has room for as many.
void sort_keyed_with(struct keyed *items, size_t count, struct keyed *scratch);

// Sorts an array. Returns false if memory runs out.
bool sort_keyed(keyed_vec *items);

// In an array sorted by a leading uint64_t member, the number of elements whose member is <= key.
size_t count_at_most(const void *array, size_t count, size_t element_size, uint64_t key);

// Does the same for a VEC.
#define vec_count_at_most(v, key) count_at_most((v)->at, (v)->len, sizeof *(v)->at, key)
