// A hash table for things that come and go, such as open requests. For the rest, see intern.h.
#pragma once

#include "base/str.h"

// The zero value is empty.
struct map {
    struct map_node **buckets;
    size_t bucket_count, count;
};

// Adds a zeroed value that never moves. It hides any older one with the same key until it is
// removed.
void *map_push(struct map *map, struct str key, size_t value_size);
// The newest value with this key, or NULL.
void *map_find(const struct map *map, struct str key);
// Finds a value, or adds one.
void *map_ensure(struct map *map, struct str key, size_t value_size);
void map_remove(struct map *map, void *value);
// The value after another, in no useful order; NULL gives the first.
void *map_next(const struct map *map, const void *value);
void map_free(struct map *map);
