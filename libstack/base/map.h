// A hash table for things that come and go, such as open requests. For the rest, see intern.h.
#pragma once

#include "base/str.h"

// A table that owns its values and copies of their keys. The zero value is empty.
struct map {
    struct map_node **buckets; // Each is a chain, with its newest value first.
    size_t bucket_count;       // It is a power of two, or 0.
    size_t count;              // The map has so many values.
};

// Adds a zeroed value that never moves, or returns NULL if memory runs out. It hides any older one
// with the same key until it is removed.
void *map_push(struct map *map, struct str key, size_t value_size);

// Returns the newest value with this key, or NULL.
void *map_find(const struct map *map, struct str key);

// Finds a value, or adds one as map_push does.
void *map_ensure(struct map *map, struct str key, size_t value_size);

// Removes and frees a value, which must be in this map.
void map_remove(struct map *map, void *value);

// Returns the value after another, in no useful order, or NULL after the last. NULL gives the
// first.
void *map_next(const struct map *map, const void *value);

// Frees all values, but nothing that they point at, and leaves the map empty.
void map_free(struct map *map);
