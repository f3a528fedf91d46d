#include "base/vec.h"

#include <assert.h>

#include "base/memory.h"
#include "base/pages.h"
#include "base/str.h"

enum { FEWEST_ELEMENTS = 8 };

// `elements` points at a pointer of any type, hence the memcpy.
bool vec_grow(void *elements, size_t *cap, size_t need, size_t size) {
    size_t count = MAX(need, MAX(*cap * 2, FEWEST_ELEMENTS));
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        memory_note_exhausted();
        return false;
    }
    void *memory;
    memcpy(&memory, elements, sizeof memory);
    memory = realloc(memory, bytes);
    if (!memory)
        return false;
    prefer_huge_pages(memory, bytes);
    memcpy(elements, &memory, sizeof memory);
    *cap = count;
    return true;
}

bool vec_zero_fill(void *elements, size_t *len, size_t *cap, size_t need, size_t size) {
    assert(need > *len);
    if (need > *cap && !vec_grow(elements, cap, need, size))
        return false;
    char *memory;
    memcpy(&memory, elements, sizeof memory);
    memset(memory + *len * size, 0, (need - *len) * size);
    *len = need;
    return true;
}

bool ids_append(id_vec *ids, const uint32_t *more, size_t count) {
    if (!vec_reserve(ids, count))
        return false;
    if (count)
        memcpy(ids->at + ids->len, more, count * sizeof *more);
    ids->len += count;
    return true;
}

void ids_keep(id_vec *ids, const uint32_t *kept, size_t count) {
    assert(count <= ids->len);
    if (count)
        memmove(ids->at, kept, count * sizeof *kept);
    ids->len = count;
}

void ids_reverse(uint32_t *ids, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t kept = ids[i];
        ids[i] = ids[count - 1 - i];
        ids[count - 1 - i] = kept;
    }
}
