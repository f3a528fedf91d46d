#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t intern_hash(struct str key) {
    return key.len ? (uint32_t)XXH3_64bits(key.ptr, key.len) : 0;
}

// The slot that holds the key, or the empty one where it belongs.
static inline struct intern_slot *probe(const struct intern *table, struct str key, uint32_t hash) {
    for (size_t i = hash;; i++) {
        struct intern_slot *slot = &table->slots[i & table->mask];
        if (!slot->id_plus_one ||
            (slot->hash == hash && str_eq(table->keys.at[slot->id_plus_one - 1], key)))
            return slot;
    }
}

static bool double_slots(struct intern *table) {
    size_t mask = table->slots ? table->mask * 2 + 1 : 63;
    struct intern_slot *slots = calloc(mask + 1, sizeof *slots);
    if (!slots)
        return false;
    prefer_huge_pages(slots, (mask + 1) * sizeof *slots);
    for (size_t i = 0; table->slots && i <= table->mask; i++) {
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
    if (table->keys.len >= table->mask / 2 &&
        (table->keys.len >= INT32_MAX || !double_slots(table)))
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
    return table->slots ? probe(table, key, intern_hash(key))->id_plus_one - 1 : NO_ID;
}

// The id of the first key with this hash, or NO_ID.
static inline uint32_t likely_id(const struct intern *table, uint32_t hash) {
    const struct intern_slot *slot = &table->slots[hash & table->mask];
    for (size_t i = hash; slot->hash != hash && slot->id_plus_one;)
        slot = &table->slots[++i & table->mask];
    return slot->id_plus_one - 1;
}

void intern_prefetch(const struct intern *table, const uint32_t *hashes, size_t count) {
    uint32_t ids[INTERN_BATCH];
    if (!table->slots)
        return;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[hashes[i] & table->mask]);
    for (size_t i = 0; i < count; i++)
        if ((ids[i] = likely_id(table, hashes[i])) != NO_ID)
            __builtin_prefetch(&table->keys.at[ids[i]]);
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
