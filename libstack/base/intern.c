#include "base/intern.h"

#include <assert.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t intern_hash(struct str key) {
    if (!key.len)
        return 0;
    return (uint32_t)XXH3_64bits(key.ptr, key.len);
}

// The slot that holds the key, or the empty one where it belongs.
static inline struct hash_slot *probe(const struct intern *table, struct str key, uint32_t hash) {
    for (size_t attempt = hash;; attempt++) {
        struct hash_slot *slot = hash_slot_at(&table->slots, attempt);
        if (!slot->id_plus_one)
            return slot;
        if (slot->hash == hash && str_eq(table->keys.at[slot->id_plus_one - 1], key))
            return slot;
    }
}

uint32_t intern_add_hashed(struct intern *table, struct str key, uint32_t hash) {
    if (!hash_slots_reserve(&table->slots, table->keys.len + 1))
        return NO_ID;
    struct hash_slot *slot = probe(table, key, hash);
    if (!slot->id_plus_one) {
        struct str copy = {arena_copy(&table->arena, key), key.len};
        if (!copy.ptr || !vec_push(&table->keys, copy))
            return NO_ID;
        *slot = (struct hash_slot){hash, (uint32_t)table->keys.len};
    }
    return slot->id_plus_one - 1;
}

uint32_t intern_add(struct intern *table, struct str key) {
    return intern_add_hashed(table, key, intern_hash(key));
}

uint32_t intern_find(const struct intern *table, struct str key) {
    if (!table->slots.at)
        return NO_ID;
    // An empty slot holds 0, which wraps round to NO_ID.
    return probe(table, key, intern_hash(key))->id_plus_one - 1;
}

void intern_prefetch(const struct intern *table, const uint32_t *hashes, size_t count) {
    assert(count <= INTERN_BATCH);
    uint32_t ids[INTERN_BATCH];
    if (!table->slots.at)
        return;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(hash_slot_at(&table->slots, hashes[i]));
    for (size_t i = 0; i < count; i++) {
        ids[i] = hash_slots_likely_id(&table->slots, hashes[i]);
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
    hash_slots_free(&table->slots);
    arena_free(&table->arena);
    *table = (struct intern){0};
}
