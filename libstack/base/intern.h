// A hash table that numbers distinct byte strings 0, 1, 2... in order of arrival.
// To map keys to values, keep the values in an array under the same numbers.
#pragma once

#include "base/arena.h"
#include "base/hash_slots.h"
#include "base/vec.h"

// A set of numbered keys. The zero value is empty.
struct intern {
    VEC(struct str) keys;    // These copies, by id, are aligned to 8, end in NUL and never move.
    struct hash_slots slots; // These find their ids.
    struct arena arena;      // This owns the bytes of the keys.
};

// Returns a key's hash. Any thread may compute it ahead of intern_add_hashed.
uint32_t intern_hash(struct str key);

// Returns a key's id, after adding a copy if it is new, or NO_ID if memory runs out.
uint32_t intern_add(struct intern *table, struct str key);

// Does as intern_add, given the intern_hash of the key.
uint32_t intern_add_hashed(struct intern *table, struct str key, uint32_t hash);

// Returns a key's id, or NO_ID if it is absent.
uint32_t intern_find(const struct intern *table, struct str key);

// Frees the table and its keys, and leaves it empty.
void intern_free(struct intern *table);

// Returns the number of keys, which is also the id that the next new one gets.
static inline size_t intern_count(const struct intern *table) {
    return table->keys.len;
}

// Returns the key that has this id. It is valid until the table is freed.
static inline struct str intern_key(const struct intern *table, size_t id) {
    return table->keys.at[id];
}

// The most look-ups that intern_prefetch prepares at once.
enum { INTERN_BATCH = 32 };

// In a large table each look-up waits for memory three times. Ahead of up to INTERN_BATCH
// look-ups, this overlaps their waits.
void intern_prefetch(const struct intern *table, const uint32_t *hashes, size_t count);
