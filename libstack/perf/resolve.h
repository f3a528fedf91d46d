// One thread's way from addresses to places. A small cache answers for nearly every address, so
// that the shared table and its lock are seldom needed.
#pragma once

#include "base/map.h"
#include "perf/places.h"

enum { PLACE_CACHE_BITS = 16, JIT_CACHE_BITS = 12 };

struct cached_place {
    uint64_t address;
    uint32_t context; // from resolve_context; 0 in an empty slot
    uint32_t number;  // of the place
};

// The same, for an address whose place changes with time.
struct cached_jit_place {
    struct cached_place place;
    uint64_t from, until; // the times for which it holds
};

// It is large, and must start as zeros.
struct resolver {
    struct places *places;
    uint64_t time;      // of the current sample
    id_vec new_places;  // those that this thread has added, and not yet tried to describe
    source_vec scratch; // for describing them
    struct cached_place cache[1 << PLACE_CACHE_BITS];
    struct cached_jit_place jit_cache[1 << JIT_CACHE_BITS];
};

// Returns all that a look-up depends on beside the address and the time, as one number.
static inline uint32_t resolve_context(const struct space *space, bool returns) {
    return 2 * space->number + (returns ? 1 : 0);
}

// Returns a hash of so many bits. The factor is 2^64 over the golden ratio.
static inline size_t resolve_hash(uint64_t address, uint32_t context, int bits) {
    return ((address + context) * 0x9e3779b97f4a7c15u) >> (64 - bits);
}

// The slow part of `resolve`.
uint32_t resolve_uncached(struct resolver *r, const struct space *space, uint64_t address,
                          bool returns);

// Returns the number of an address's place, or NO_ID on failure.
static inline uint32_t resolve(struct resolver *r, const struct space *space, uint64_t address,
                               bool returns) {
    uint32_t context = resolve_context(space, returns);
    const struct cached_place *slot = &r->cache[resolve_hash(address, context, PLACE_CACHE_BITS)];
    if (slot->address == address && slot->context == context)
        return slot->number;
    return resolve_uncached(r, space, address, returns);
}

// The resolvers of all threads. Each thread has only one, whose cache thus stays warm.
struct resolvers {
    pthread_mutex_t lock; // of the table
    struct map by_thread; // struct resolver, by the pthread_t of its user
};

// Returns the calling thread's resolver, or NULL if memory runs out.
struct resolver *resolvers_own(struct resolvers *all, struct places *places);
// Frees the resolvers of all threads.
void resolvers_free(struct resolvers *all);

// Describes the new places, except those whose object another thread is reading just now.
bool resolver_describe_new(struct resolver *r);
