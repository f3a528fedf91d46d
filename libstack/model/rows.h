// The rows of a profile, and the table that finds one by its stack.
#pragma once

#include "model/stored_stack.h"
#include "model/weight.h"

// A stack and its weights. Its size depends on the profile, so reach it with profile_row.
struct row {
    struct stored_stack stack; // never empty; owned by the profile
    weight_t weights[];        // one for each column
};

// A growing array of rows. The functions take the `size` that each of them has.
struct rows {
    void *bytes; // the rows
    size_t len;  // how many there are
    size_t cap;  // how many there is room for
};

// Returns a row. Adding another may move it.
static inline struct row *rows_at(const struct rows *rows, size_t size, size_t index) {
    return (void *)((char *)rows->bytes + index * size);
}

// Makes room for `count` rows in all. Returns false if memory runs out.
static inline bool rows_reserve(struct rows *rows, size_t size, size_t count) {
    if (rows->cap >= count)
        return true;
    return vec_grow(&rows->bytes, &rows->cap, count, size);
}

// Returns a new last row, whose contents are not set, or NULL if memory runs out.
static inline struct row *rows_push(struct rows *rows, size_t size) {
    if (!rows_reserve(rows, size, rows->len + 1))
        return NULL;
    return rows_at(rows, size, rows->len++);
}

// Frees the rows, but not their frames, and leaves none.
void rows_free(struct rows *rows);

// Finds the first row that has a given stack. The zero value knows no rows.
struct row_index {
    struct hash_slots slots; // their ids are the numbers of rows
    size_t distinct;         // how many slots are in use
    size_t rows_seen;        // it knows the rows before this one
};

// The most look-ups that can be prepared at once. Their waits for memory then overlap.
enum { ROW_BATCH = 32 };

// Returns the hash by which a stack is looked up.
uint32_t row_hash(struct stored_stack stack);

// Takes in the rows that the index has not seen, and makes room for ROW_BATCH more. Call it before
// the functions below. Returns false if memory runs out.
bool row_index_update(struct row_index *index, const struct rows *rows, size_t size);

// Starts to load what the look-ups of up to ROW_BATCH hashes will need.
void row_index_prefetch(const struct row_index *index, const struct rows *rows, size_t size,
                        const uint32_t *hashes, size_t count);

// Returns the number of the first row with this stack. If there is none, that is `rows->len`, and
// the caller must add the row before the next look-up.
size_t row_index_claim(struct row_index *index, const struct rows *rows, size_t size,
                       struct stored_stack stack, uint32_t hash);

// Frees the table, and leaves the zero value.
void row_index_free(struct row_index *index);
