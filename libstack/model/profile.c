#include "model/profile.h"

#include <assert.h>

#define OVERFLOW_TEXT                                                                              \
    " overflows " WEIGHT_LIMIT_TEXT "; use a larger unit, as in: stackweight --by 'weight / 1000'"

static bool rows_reserve(struct rows *rows, size_t size, size_t count) {
    if (rows->cap >= count)
        return true;
    return vec_grow(&rows->bytes, &rows->cap, count, size);
}

// Returns a new last row, whose contents are not set, or NULL if memory runs out.
static struct row *rows_push(struct rows *rows, size_t size) {
    if (!rows_reserve(rows, size, rows->len + 1))
        return NULL;
    return rows_at(rows, size, rows->len++);
}

static void rows_free(struct rows *rows) {
    free(rows->bytes);
    *rows = (struct rows){0};
}

void profile_free(struct profile *profile) {
    intern_free(&profile->names);
    intern_free(&profile->stacks);
    rows_free(&profile->rows);
    rows_free(&profile->queue.rows);
    vec_free(&profile->queue.frames);
    profile_header_free(&profile->header);
    *profile = (struct profile){0};
}

// Nearly all rows have one column, for which a call to memcpy would cost more than the copy.
static void copy_weights(weight_t *to, const weight_t *from, size_t columns) {
    to[0] = from[0];
    for (size_t column = 1; column < columns; column++)
        to[column] = from[column];
}

// Leaves the last column with `weight`, and the others with 0.
static void set_last_weight(struct row *row, size_t columns, weight_t weight) {
    for (size_t column = 0; column + 1 < columns; column++)
        row->weights[column] = 0;
    row->weights[columns - 1] = weight;
}

bool profile_set_columns(struct profile *profile, struct runs columns) {
    assert((columns.before > 0) == (columns.after > 0));
    if (runs_equal(profile->columns, columns))
        return true;
    if (!profile_flush(profile))
        return false;

    struct profile changed = {.columns = columns};
    if (!rows_reserve(&changed.rows, profile_row_size(&changed), profile->rows.len))
        return false;
    changed.rows.len = profile->rows.len;
    for (size_t i = 0; i < profile->rows.len; i++) {
        const struct row *old = profile_row(profile, i);
        struct row *row = profile_row(&changed, i);
        row->stack = old->stack;
        set_last_weight(row, profile_columns(&changed), old->weights[profile_columns(profile) - 1]);
    }
    rows_free(&profile->rows);
    rows_free(&profile->queue.rows); // its capacity counts rows of the old size
    profile->rows = changed.rows;
    profile->columns = columns;
    return true;
}

static bool add_row(struct profile *profile, const struct row *added, uint32_t hash) {
    uint32_t id = intern_add_hashed(&profile->stacks, stack_key(added->stack), hash);
    if (id == NO_ID)
        return false;
    size_t columns = profile_columns(profile);
    if (!profile->unmerged && id < profile->rows.len) {
        struct row *row = profile_row(profile, id);
        for (size_t column = 0; column < columns; column++)
            weight_add(&row->weights[column], added->weights[column]);
        return true;
    }
    struct row *row = rows_push(&profile->rows, profile_row_size(profile));
    if (!row)
        return false;
    row->stack = stack_from_key(intern_key(&profile->stacks, id));
    copy_weights(row->weights, added->weights, columns);
    return true;
}

// Adds `count` queued rows from `first` on, and moves `frames` past their frames.
static bool add_batch(struct profile *profile, const struct rows *queued, size_t first,
                      size_t count, const uint32_t **frames) {
    size_t size = profile_row_size(profile);
    uint32_t hashes[INTERN_BATCH] = {0};
    for (size_t i = 0; i < count; i++) {
        struct stack *stack = &rows_at(queued, size, first + i)->stack;
        stack->frames = *frames;
        *frames += stack->depth;
        hashes[i] = intern_hash(stack_key(*stack));
    }
    intern_prefetch(&profile->stacks, hashes, count);
    for (size_t i = 0; i < count; i++)
        if (!add_row(profile, rows_at(queued, size, first + i), hashes[i]))
            return false;
    return true;
}

bool profile_flush(struct profile *profile) {
    struct row_queue *queue = &profile->queue;
    const uint32_t *frames = queue->frames.at;
    size_t count = queue->rows.len;
    queue->rows.len = 0;
    queue->frames.len = 0;
    for (size_t first = 0; first < count; first += INTERN_BATCH)
        if (!add_batch(profile, &queue->rows, first, MIN(INTERN_BATCH, count - first), &frames))
            return false;
    return true;
}

// Returns a new row of the queue, whose weights are not set, or NULL if memory runs out.
ALWAYS_INLINE struct row *queue_stack(struct profile *profile, struct stack stack) {
    struct row_queue *queue = &profile->queue;
    if (!stack.depth) {
        if (!name_push(&profile->names, &queue->frames, STR(NO_STACK_NAME)))
            return NULL;
    } else if (!ids_append(&queue->frames, stack.frames, stack.depth)) {
        return NULL;
    }
    struct row *row = rows_push(&queue->rows, profile_row_size(profile));
    if (row)
        row->stack = (struct stack){.depth = MAX(stack.depth, 1)};
    return row;
}

static bool flush_if_full(struct profile *profile) {
    if (profile->queue.rows.len < INTERN_BATCH)
        return true;
    return profile_flush(profile);
}

bool profile_queue(struct profile *profile, struct stack stack, weight_t weight) {
    struct row *row = queue_stack(profile, stack);
    if (!row)
        return false;
    set_last_weight(row, profile_columns(profile), weight);
    return flush_if_full(profile);
}

bool profile_queue_column(struct profile *profile, struct stack stack, size_t column,
                          weight_t weight) {
    assert(column < profile_columns(profile));
    struct row *row = queue_stack(profile, stack);
    if (!row)
        return false;
    set_last_weight(row, profile_columns(profile), 0);
    row->weights[column] = weight;
    return flush_if_full(profile);
}

bool profile_queue_row(struct profile *profile, struct stack stack, const weight_t *weights) {
    struct row *row = queue_stack(profile, stack);
    if (!row)
        return false;
    copy_weights(row->weights, weights, profile_columns(profile));
    return flush_if_full(profile);
}

// Adds the rows of `old` to `profile`, with their new stacks. `frames` is room to work in.
static bool restack_rows(struct profile *profile, const struct profile *old, restack_fn *restack,
                         void *context, id_vec *frames) {
    if (!rows_reserve(&profile->rows, profile_row_size(profile), old->rows.len))
        return false;
    for (size_t i = 0; i < old->rows.len; i++) {
        const struct row *row = profile_row(old, i);
        frames->len = 0;
        if (!ids_append(frames, row->stack.frames, row->stack.depth))
            return false;
        bool keep = true;
        if (!restack(context, row, frames, &keep))
            return false;
        if (keep && !profile_queue_row(profile, stack_of(frames), row->weights))
            return false;
    }
    return true;
}

bool profile_restack(struct profile *profile, restack_fn *restack, void *context) {
    struct profile old = {
        .stacks = profile->stacks, .rows = profile->rows, .columns = profile->columns};
    profile->stacks = (struct intern){0};
    profile->rows = (struct rows){0};
    id_vec frames = {0};
    bool ok = restack_rows(profile, &old, restack, context, &frames);
    vec_free(&frames);
    profile_free(&old);
    return ok && profile_flush(profile);
}

bool profile_check_rows(const struct profile *profile, struct diag *diag) {
    for (size_t i = 0; i < profile->rows.len; i++) {
        const struct row *row = profile_row(profile, i);
        for (size_t column = 0; column < profile_columns(profile); column++)
            if (!weight_fits(row->weights[column]))
                return diag_fail(diag, "the sum for a stack that ends in %.200s" OVERFLOW_TEXT,
                                 profile_name(profile, stack_leaf(row->stack)).ptr);
    }
    return true;
}

static weight_t column_total(const struct profile *profile, size_t column) {
    weight_t total = 0;
    for (size_t i = 0; i < profile->rows.len; i++)
        weight_add(&total, profile_row(profile, i)->weights[column]);
    return total;
}

bool profile_total(const struct profile *profile, struct sides *total, struct diag *diag) {
    if (!profile_check_rows(profile, diag))
        return false;
    struct sides sums = {0};
    for (size_t column = 0; column < profile_columns(profile); column++) {
        weight_t sum = column_total(profile, column);
        if (!weight_fits(sum))
            return diag_fail(diag, "the sum of all stacks" OVERFLOW_TEXT);
        if (column < profile->columns.before)
            sums.before += sum;
        else
            sums.after += sum;
    }
    *total = profile_means(profile, sums);
    return true;
}
