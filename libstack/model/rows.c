#include "model/rows.h"

#include <assert.h>

void rows_free(struct rows *rows) {
    free(rows->bytes);
    *rows = (struct rows){0};
}

uint32_t row_hash(struct stored_stack stack) {
    return intern_hash(stored_bytes(stack));
}

// Returns the number of the first row with this stack, which is `fresh` if the index knew none.
static size_t claim(struct row_index *index, const struct rows *rows, size_t size,
                    struct stored_stack stack, uint32_t hash, size_t fresh) {
    for (size_t attempt = hash;; attempt++) {
        struct hash_slot *slot = hash_slot_at(&index->slots, attempt);
        if (!slot->id_plus_one) {
            *slot = (struct hash_slot){hash, (uint32_t)fresh + 1};
            index->distinct++;
            return fresh;
        }
        size_t number = slot->id_plus_one - 1;
        if (slot->hash == hash && stored_equal(rows_at(rows, size, number)->stack, stack))
            return number;
    }
}

size_t row_index_claim(struct row_index *index, const struct rows *rows, size_t size,
                       struct stored_stack stack, uint32_t hash) {
    size_t number = claim(index, rows, size, stack, hash, rows->len);
    if (number == rows->len)
        index->rows_seen = number + 1;
    return number;
}

static void take_in_batch(struct row_index *index, const struct rows *rows, size_t size) {
    size_t first = index->rows_seen;
    size_t count = MIN(ROW_BATCH, rows->len - first);
    uint32_t hashes[ROW_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = row_hash(rows_at(rows, size, first + i)->stack);
        __builtin_prefetch(hash_slot_at(&index->slots, hashes[i]));
    }
    for (size_t i = 0; i < count; i++)
        claim(index, rows, size, rows_at(rows, size, first + i)->stack, hashes[i], first + i);
    index->rows_seen += count;
}

bool row_index_update(struct row_index *index, const struct rows *rows, size_t size) {
    size_t unseen = rows->len - index->rows_seen;
    if (!hash_slots_reserve(&index->slots, index->distinct + unseen + ROW_BATCH))
        return false;
    while (index->rows_seen < rows->len)
        take_in_batch(index, rows, size);
    return true;
}

void row_index_prefetch(const struct row_index *index, const struct rows *rows, size_t size,
                        const uint32_t *hashes, size_t count) {
    assert(count <= ROW_BATCH);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(hash_slot_at(&index->slots, hashes[i]));

    const struct row *likely[ROW_BATCH];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = hash_slots_likely_id(&index->slots, hashes[i]);
        if (number == NO_ID)
            continue;
        likely[found] = rows_at(rows, size, number);
        __builtin_prefetch(likely[found]);
        __builtin_prefetch(likely[found]->weights);
        found++;
    }
    for (size_t i = 0; i < found; i++) {
        struct str bytes = stored_bytes(likely[i]->stack);
        __builtin_prefetch(bytes.ptr);
        __builtin_prefetch(bytes.ptr + bytes.len - 1);
    }
    __asm__ volatile(""); // or the compiler finds that this function has no effect
}

void row_index_free(struct row_index *index) {
    hash_slots_free(&index->slots);
    *index = (struct row_index){0};
}
