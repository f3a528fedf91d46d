#include "base/map.h"

#include <assert.h>

#include "base/intern.h"

enum { FEWEST_BUCKETS = 16 };

struct map_node {
    struct map_node *next;
    struct str key; // stored after the value
    uint32_t hash;
    max_align_t value[];
};

static struct map_node *node_of(const void *value) {
    return (struct map_node *)((char *)value - offsetof(struct map_node, value));
}

static struct map_node **bucket_of(const struct map *map, uint32_t hash) {
    return &map->buckets[hash & (map->bucket_count - 1)];
}

// Each chain splits in two, and keeps its order.
static bool double_buckets(struct map *map) {
    size_t old_count = map->bucket_count;
    size_t count = MAX(2 * old_count, FEWEST_BUCKETS);
    struct map_node **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t i = 0; i < old_count; i++) {
        struct map_node **tails[2] = {&buckets[i], &buckets[i + old_count]};
        for (struct map_node *node = map->buckets[i]; node; node = node->next) {
            size_t half = node->hash & old_count ? 1 : 0;
            *tails[half] = node;
            tails[half] = &node->next;
        }
        *tails[0] = NULL;
        *tails[1] = NULL;
    }
    free(map->buckets);
    map->buckets = buckets;
    map->bucket_count = count;
    return true;
}

void *map_push(struct map *map, struct str key, size_t value_size) {
    if (map->count >= map->bucket_count && !double_buckets(map))
        return NULL;
    struct map_node *node = calloc(1, sizeof *node + value_size + key.len);
    if (!node)
        return NULL;
    char *key_copy = (char *)node->value + value_size;
    if (key.len)
        memcpy(key_copy, key.ptr, key.len);
    node->key = (struct str){key_copy, key.len};
    node->hash = intern_hash(key);
    node->next = *bucket_of(map, node->hash);
    *bucket_of(map, node->hash) = node;
    map->count++;
    return node->value;
}

void *map_find(const struct map *map, struct str key) {
    if (!map->count)
        return NULL;
    uint32_t hash = intern_hash(key);
    for (struct map_node *node = *bucket_of(map, hash); node; node = node->next)
        if (node->hash == hash && str_eq(node->key, key))
            return node->value;
    return NULL;
}

void *map_ensure(struct map *map, struct str key, size_t value_size) {
    void *value = map_find(map, key);
    if (value)
        return value;
    return map_push(map, key, value_size);
}

void map_remove(struct map *map, void *value) {
    assert(map->count > 0);
    struct map_node *node = node_of(value);
    struct map_node **link = bucket_of(map, node->hash);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    map->count--;
    free(node);
}

// The first value in this bucket or a later one, or NULL.
static void *first_from(const struct map *map, size_t bucket) {
    for (; bucket < map->bucket_count; bucket++)
        if (map->buckets[bucket])
            return map->buckets[bucket]->value;
    return NULL;
}

void *map_next(const struct map *map, const void *value) {
    if (!value)
        return first_from(map, 0);
    const struct map_node *node = node_of(value);
    if (node->next)
        return node->next->value;
    size_t bucket = node->hash & (map->bucket_count - 1);
    return first_from(map, bucket + 1);
}

void map_free(struct map *map) {
    for (size_t i = 0; i < map->bucket_count; i++) {
        struct map_node *node = map->buckets[i];
        while (node) {
            struct map_node *next = node->next;
            free(node);
            node = next;
        }
    }
    free(map->buckets);
    *map = (struct map){0};
}
