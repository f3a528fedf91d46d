// Remembers the ids of short names, in front of an `intern` table. That one's hashing and comparing
// branch on each name's length, and are mostly mispredicted. Here a mask stands for the length, so
// each function reads NAME_CACHE_READS bytes from the start of a name, however short it is.
#pragma once

#include "base/intern.h"

enum {
    NAME_CACHE_READS = 64,
    LONGEST_CACHED_NAME = NAME_CACHE_READS - 2 * sizeof(uint32_t),
    NAME_CACHE_BITS = 12,
};

// One line of the processor's cache.
struct cached_name {
    char text[LONGEST_CACHED_NAME]; // What follows the name means nothing.
    uint32_t length;                // It is 0 in an empty slot.
    uint32_t id;                    // A look-up returns this.
};

// The cache of one table. The zero value needs name_cache_prepare.
struct name_cache {
    struct cached_name *slots; // A name has one slot, and takes it from any other.
};

// Makes the cache ready, if it is not. Returns false if memory runs out.
bool name_cache_prepare(struct name_cache *cache);

// Does as intern_add for each of the `count` names that follow each other in `text`. The first
// starts at index `start`, each ends at one of `ends`, and a byte lies between them. Stores the
// results in `ids`. Returns false if memory runs out.
bool name_cache_intern(struct name_cache *cache, struct intern *table, const char *text,
                       size_t start, const uint32_t *ends, size_t count, uint32_t *ids);

// Frees the slots, and leaves the zero value.
void name_cache_free(struct name_cache *cache);
