// Growable arrays of any type. The zero value is empty; growing moves the elements.
// The macros evaluate `v` more than once. Those that grow return false when memory runs out.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// The type of an array: `len` elements start at `at`, where there is room for `cap`.
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len;                                                                                \
        size_t cap;                                                                                \
    }

// An array of ids or other small numbers.
typedef VEC(uint32_t) id_vec;

// Makes room for `extra` more elements.
#define vec_reserve(v, extra)                                                                      \
    ((v)->cap - (v)->len >= (extra) ||                                                             \
     vec_grow(&(v)->at, &(v)->cap, (v)->len + (extra), sizeof *(v)->at))

// Appends an element.
#define vec_push(v, ...) (vec_reserve(v, 1) && ((v)->at[(v)->len++] = (__VA_ARGS__), true))

// Grows to at least `count` elements. New ones are zero.
#define vec_extend(v, count)                                                                       \
    ((v)->len >= (count) || vec_zero_fill(&(v)->at, &(v)->len, &(v)->cap, count, sizeof *(v)->at))

// The last element of an array that is not empty.
#define vec_last(v) ((v)->at[(v)->len - 1])

// Frees the elements, but nothing that they point at, and leaves the array empty.
#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->len = (v)->cap = 0)

// Sorts with a comparison for qsort. Equal elements may change places.
#define vec_sort(v, compare)                                                                       \
    ((v)->len ? qsort((v)->at, (v)->len, sizeof *(v)->at, compare) : (void)0)

// Loops with `item` pointing at each element. The body must not grow the array.
#define vec_each(item, v)                                                                          \
    for (__typeof__(&*(v)->at) item = (v)->at; item && item < (v)->at + (v)->len; item++)

// Reallocates for at least `need` elements of this size. `elements` is the address of the pointer
// to them. It serves vec_reserve.
bool vec_grow(void *elements, size_t *cap, size_t need, size_t size);

// Lengthens an array to `need` elements, with zeros. It serves vec_extend.
bool vec_zero_fill(void *elements, size_t *len, size_t *cap, size_t need, size_t size);

// Appends ids, which must lie outside the array. Returns false if memory runs out.
bool ids_append(id_vec *ids, const uint32_t *more, size_t count);

// Replaces an array's ids with `count` others, no more than it has, which may lie inside it.
void ids_keep(id_vec *ids, const uint32_t *kept, size_t count);

// Reverses the order of some ids.
void ids_reverse(uint32_t *ids, size_t count);
