#include "base/hash_slots.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/pages.h"

enum { FEWEST_SLOTS = 64, MOST_THINGS = INT32_MAX };

static void move_slots(const struct hash_slots *from, const struct hash_slots *to) {
    for (size_t i = 0; i <= from->mask; i++) {
        if (!from->at[i].id_plus_one)
            continue;
        size_t attempt = from->at[i].hash;
        while (hash_slot_at(to, attempt)->id_plus_one)
            attempt++;
        *hash_slot_at(to, attempt) = from->at[i];
    }
}

bool hash_slots_grow(struct hash_slots *slots, size_t count) {
    if (count > MOST_THINGS) {
        memory_note_exhausted();
        return false;
    }
    size_t size = FEWEST_SLOTS;
    while (size <= 2 * count)
        size *= 2;
    struct hash_slots grown = {.at = calloc(size, sizeof *grown.at), .mask = size - 1};
    if (!grown.at)
        return false;
    prepare_pages(grown.at, size * sizeof *grown.at);
    if (slots->at)
        move_slots(slots, &grown);
    free(slots->at);
    *slots = grown;
    return true;
}

void hash_slots_free(struct hash_slots *slots) {
    free(slots->at);
    *slots = (struct hash_slots){0};
}
