// A stable radix sort, for the hot paths where qsort's call per comparison would dominate.
#pragma once

#include "base/vec.h"

struct keyed {
    uint64_t key;
    uint64_t value;
};

typedef VEC(struct keyed) keyed_vec;

// `scratch` has room for as many items.
void sort_keyed_with(struct keyed *items, size_t count, struct keyed *scratch);
bool sort_keyed(keyed_vec *items);

// In an array sorted by a leading uint64_t member, the number of elements whose member is <= key.
size_t count_at_most(const void *array, size_t count, size_t element_size, uint64_t key);
#define vec_count_at_most(v, key) count_at_most((v)->at, (v)->len, sizeof *(v)->at, key)
