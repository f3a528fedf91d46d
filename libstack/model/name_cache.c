#include "model/name_cache.h"

#include <assert.h>

#include "base/word_hash.h"

static_assert(sizeof(struct cached_name) == NAME_CACHE_READS, "a slot is compared as a whole");

enum { WORD = sizeof(uint64_t), BLOCK = 2 * WORD };
typedef uint64_t block_t __attribute__((vector_size(BLOCK), aligned(1), may_alias));

// Returns NAME_CACHE_READS bytes, of which the first `length` have all bits set.
static const char *mask_for(size_t length) {
    static const int64_t ones_then_zeros[2 * NAME_CACHE_READS / WORD] = {-1, -1, -1, -1,
                                                                         -1, -1, -1, -1};
    return (const char *)ones_then_zeros + NAME_CACHE_READS - length;
}

static struct cached_name *slot_for(const struct name_cache *cache, struct str name) {
    uint64_t mask = word_at(mask_for(name.len));
    size_t last = MAX(name.len, WORD) - WORD;
    uint64_t hash = (word_at(name.ptr) & mask) * FIRST_MIXER;
    hash += (word_at(name.ptr + last / 2) & mask) * MIDDLE_MIXER;
    hash ^= hash >> 32;
    hash = (hash + (word_at(name.ptr + last) & mask)) * LAST_MIXER;
    return &cache->slots[hash >> (64 - NAME_CACHE_BITS)];
}

static bool holds(const struct cached_name *slot, struct str name) {
    const block_t *kept = (const block_t *)slot;
    const block_t *text = (const block_t *)name.ptr;
    const block_t *mask = (const block_t *)mask_for(name.len);
    block_t differing = {slot->length ^ name.len};
#pragma GCC unroll 4
    for (size_t i = 0; i < NAME_CACHE_READS / BLOCK; i++)
        differing |= (kept[i] ^ text[i]) & mask[i];
    return !(differing[0] | differing[1]);
}

static uint32_t intern_one(struct name_cache *cache, struct intern *table, struct str name) {
    if (!name.len || name.len > LONGEST_CACHED_NAME)
        return intern_add(table, name);
    struct cached_name *slot = slot_for(cache, name);
    if (holds(slot, name))
        return slot->id;
    memcpy(slot->text, name.ptr, sizeof slot->text);
    slot->length = (uint32_t)name.len;
    slot->id = intern_add(table, name);
    return slot->id;
}

bool name_cache_prepare(struct name_cache *cache) {
    if (cache->slots)
        return true;
    size_t size = sizeof *cache->slots << NAME_CACHE_BITS;
    void *memory;
    if (posix_memalign(&memory, sizeof *cache->slots, size) != 0)
        return false;
    cache->slots = memset(memory, 0, size);
    return true;
}

bool name_cache_intern(struct name_cache *cache, struct intern *table, const char *text,
                       size_t start, const uint32_t *ends, size_t count, uint32_t *ids) {
    assert(cache->slots);
    for (size_t i = 0; i < count; i++) {
        ids[i] = intern_one(cache, table, (struct str){text + start, ends[i] - start});
        if (ids[i] == NO_ID)
            return false;
        start = ends[i] + 1;
    }
    return true;
}

void name_cache_free(struct name_cache *cache) {
    free(cache->slots);
    cache->slots = NULL;
}
