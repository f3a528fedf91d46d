#include "base/intern.h"

#include <assert.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

enum { FEWEST_SLOTS = 64, MOST_KEYS = INT32_MAX };

uint32_t intern_hash(struct str key) {
    if (!key.len)
        return 0;
    return (uint32_t)XXH3_64bits(key.ptr, key.len);
}

// The slot that holds the key, or the empty one where it belongs.
static inline struct intern_slot *probe(const struct intern *table, struct str key, uint32_t hash) {
    for (size_t i = hash;; i++) {
        struct intern_slot *slot = &table->slots[i & table->mask];
        if (!slot->id_plus_one)
            return slot;
        if (slot->hash == hash && str_eq(table->keys.at[slot->id_plus_one - 1], key))
            return slot;
    }
}

static bool double_slots(struct intern *table) {
    if (table->keys.len >= MOST_KEYS) {
        memory_note_exhausted();
        return false;
    }
    size_t old_count = table->slots ? table->mask + 1 : 0;
    size_t mask = MAX(2 * old_count, FEWEST_SLOTS) - 1;
    struct intern_slot *slots = calloc(mask + 1, sizeof *slots);
    if (!slots)
        return false;
    prefer_huge_pages(slots, (mask + 1) * sizeof *slots);
    for (size_t i = 0; i < old_count; i++) {
        if (!table->slots[i].id_plus_one)
            continue;
        size_t place = table->slots[i].hash;
        while (slots[place & mask].id_plus_one)
            place++;
        slots[place & mask] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->mask = mask;
    return true;
}

uint32_t intern_add_hashed(struct intern *table, struct str key, uint32_t hash) {
    bool is_crowded = table->keys.len >= table->mask / 2;
    if (is_crowded && !double_slots(table))
        return NO_ID;
    struct intern_slot *slot = probe(table, key, hash);
    if (!slot->id_plus_one) {
        struct str copy = {arena_copy(&table->arena, key), key.len};
        if (!copy.ptr || !vec_push(&table->keys, copy))
            return NO_ID;
        *slot = (struct intern_slot){hash, (uint32_t)table->keys.len};
    }
    return slot->id_plus_one - 1;
}

uint32_t intern_add(struct intern *table, struct str key) {
    return intern_add_hashed(table, key, intern_hash(key));
}

uint32_t intern_find(const struct intern *table, struct str key) {
    if (!table->slots)
        return NO_ID;
    // An empty slot holds 0, which wraps round to NO_ID.
    return probe(table, key, intern_hash(key))->id_plus_one - 1;
}

// The id of the first key with this hash, or NO_ID.
static inline uint32_t likely_id(const struct intern *table, uint32_t hash) {
    for (size_t i = hash;; i++) {
        const struct intern_slot *slot = &table->slots[i & table->mask];
        if (slot->hash == hash || !slot->id_plus_one)
            return slot->id_plus_one - 1;
    }
}

void intern_prefetch(const struct intern *table, const uint32_t *hashes, size_t count) {
    assert(count <= INTERN_BATCH);
    uint32_t ids[INTERN_BATCH];
    if (!table->slots)
        return;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[hashes[i] & table->mask]);
    for (size_t i = 0; i < count; i++) {
        ids[i] = likely_id(table, hashes[i]);
        if (ids[i] != NO_ID)
            __builtin_prefetch(&table->keys.at[ids[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == NO_ID)
            continue;
        struct str key = table->keys.at[ids[i]];
        __builtin_prefetch(key.ptr);
        __builtin_prefetch(key.ptr + key.len / 2);
        __builtin_prefetch(key.ptr + key.len);
    }
    __asm__ volatile(""); // or the compiler finds that this function has no effect
}

void intern_free(struct intern *table) {
    vec_free(&table->keys);
    free(table->slots);
    arena_free(&table->arena);
    *table = (struct intern){0};
}
