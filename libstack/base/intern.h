// A hash table that numbers distinct byte strings 0, 1, 2... in order of arrival.
// To map keys to values, keep the values in an array under the same numbers.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// Stands for "absent", or for "out of memory" where a function adds.
#define NO_ID UINT32_MAX

struct intern_slot {
    uint32_t hash;
    uint32_t id_plus_one; // 0 in an empty slot
};

// The zero value is empty.
struct intern {
    VEC(struct str) keys; // by id; copies that are aligned to 8, end in NUL and never move
    struct intern_slot *slots;
    size_t mask; // the number of slots, less one
    struct arena arena;
};

uint32_t intern_hash(struct str key);
uint32_t intern_add(struct intern *table, struct str key);
uint32_t intern_add_hashed(struct intern *table, struct str key, uint32_t hash);
uint32_t intern_find(const struct intern *table, struct str key);
void intern_free(struct intern *table);

static inline size_t intern_count(const struct intern *table) {
    return table->keys.len;
}
static inline struct str intern_key(const struct intern *table, size_t id) {
    return table->keys.at[id];
}

enum { INTERN_BATCH = 32 };

// In a large table each look-up waits for memory three times. Ahead of up to INTERN_BATCH
// look-ups, this overlaps their waits.
void intern_prefetch(const struct intern *table, const uint32_t *hashes, size_t count);
