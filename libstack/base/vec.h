// Growable arrays of any type. The zero value is empty; growing moves the elements.
// The macros evaluate `v` more than once. Those that grow return false when memory runs out.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

typedef VEC(uint32_t) id_vec;

// Makes room for `extra` more elements.
#define vec_reserve(v, extra)                                                                      \
    ((v)->cap - (v)->len >= (extra) ||                                                             \
     vec_grow(&(v)->at, &(v)->cap, (v)->len + (extra), sizeof *(v)->at))

#define vec_push(v, ...) (vec_reserve(v, 1) && ((v)->at[(v)->len++] = (__VA_ARGS__), true))

// Grows to at least `count` elements. New ones are zero.
#define vec_extend(v, count)                                                                       \
    ((v)->len >= (count) || vec_zero_fill(&(v)->at, &(v)->len, &(v)->cap, count, sizeof *(v)->at))

#define vec_last(v) ((v)->at[(v)->len - 1])
#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->len = (v)->cap = 0)
#define vec_sort(v, compare)                                                                       \
    ((v)->len ? qsort((v)->at, (v)->len, sizeof *(v)->at, compare) : (void)0)

// Loops with `item` pointing at each element. The body must not grow the array.
#define vec_each(item, v)                                                                          \
    for (__typeof__(&*(v)->at) item = (v)->at; item && item < (v)->at + (v)->len; item++)

bool vec_grow(void *elements, size_t *cap, size_t need, size_t size);
bool vec_zero_fill(void *elements, size_t *len, size_t *cap, size_t need, size_t size);

bool ids_append(id_vec *ids, const uint32_t *more, size_t count);
void ids_reverse(uint32_t *ids, size_t count);
