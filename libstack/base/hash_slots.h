// The slots of a hash table that finds numbered things. Its owner keeps the things, and compares
// them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Stands for "absent", or for "out of memory" where a function adds.
#define NO_ID UINT32_MAX

// A place in the table.
struct hash_slot {
    uint32_t hash;        // This is the hash of the thing.
    uint32_t id_plus_one; // It is 0 in an empty slot, so that one less is NO_ID.
};

// The zero value has no slots.
struct hash_slots {
    struct hash_slot *at; // At most half of them are in use.
    size_t mask;          // This is their number, less one.
};

// Reallocates for hash_slots_reserve, which is the one to call.
bool hash_slots_grow(struct hash_slots *slots, size_t count);

// Makes room for `count` things in all. Returns false if memory runs out.
static inline bool hash_slots_reserve(struct hash_slots *slots, size_t count) {
    if (count <= slots->mask / 2)
        return true;
    return hash_slots_grow(slots, count);
}

// Returns the slot for one attempt of a search. Attempts count upwards from the hash, and the
// search ends at an empty slot. There must be slots.
static inline struct hash_slot *hash_slot_at(const struct hash_slots *slots, size_t attempt) {
    return &slots->at[attempt & slots->mask];
}

// Returns the id of the first thing with this hash, or NO_ID. There must be slots.
static inline uint32_t hash_slots_likely_id(const struct hash_slots *slots, uint32_t hash) {
    for (size_t attempt = hash;; attempt++) {
        const struct hash_slot *slot = hash_slot_at(slots, attempt);
        if (slot->hash == hash || !slot->id_plus_one)
            return slot->id_plus_one - 1;
    }
}

// Frees the slots, and leaves the zero value.
void hash_slots_free(struct hash_slots *slots);
