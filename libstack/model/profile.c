#include "model/profile.h"

#include <assert.h>

#include "model/arrival.h"

#define OVERFLOW_TEXT                                                                              \
    " overflows " WEIGHT_LIMIT_TEXT "; use a larger unit, as in: stackweight --by 'weight / 1000'"

void profile_free(struct profile *profile) {
    intern_free(&profile->names);
    arena_free(&profile->frames);
    row_index_free(&profile->index);
    rows_free(&profile->rows);
    rows_free(&profile->queue.rows);
    buf_free(&profile->queue.frames);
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

// Adds a last row with the weights of `added`. `stack` is the profile's own.
static bool push_row(struct profile *profile, const struct row *added, struct stored_stack stack) {
    struct row *row = rows_push(&profile->rows, profile_row_size(profile));
    if (!row)
        return false;
    row->stack = stack;
    copy_weights(row->weights, added->weights, profile_columns(profile));
    return true;
}

// Adds a row whose stack is new.
static bool add_new(struct profile *profile, const struct row *added) {
    struct stored_stack stack = added->stack;
    struct str bytes = stored_bytes(stack);
    void *copy = arena_alloc(&profile->frames, bytes.len);
    if (!copy)
        return false;
    stack.frames = memcpy(copy, bytes.ptr, bytes.len);
    return push_row(profile, added, stack);
}

// Adds a row whose stack the row with this number has already.
static bool add_known(struct profile *profile, const struct row *added, size_t number) {
    struct row *row = profile_row(profile, number);
    if (profile->unmerged)
        return push_row(profile, added, row->stack);
    for (size_t column = 0; column < profile_columns(profile); column++)
        weight_add(&row->weights[column], added->weights[column]);
    return true;
}

static struct row *queued_row(const struct profile *profile, size_t index) {
    return rows_at(&profile->queue.rows, profile_row_size(profile), index);
}

static bool add_found(struct profile *profile, const struct row *added, size_t number) {
    if (number == profile->rows.len)
        return add_new(profile, added);
    return add_known(profile, added, number);
}

// Adds queued rows for as long as their order finds them, and counts them in `done`.
static bool add_sorted(struct profile *profile, size_t *done) {
    for (; *done < profile->queue.rows.len; (*done)++) {
        const struct row *added = queued_row(profile, *done);
        size_t number;
        if (!arrival_find(profile, added->stack, &number))
            return true;
        if (!add_found(profile, added, number))
            return false;
    }
    return true;
}

// Adds the queued rows from `first` on, by looking them up.
static bool add_unsorted(struct profile *profile, size_t first) {
    struct row_index *index = &profile->index;
    const struct rows *rows = &profile->rows;
    size_t size = profile_row_size(profile);
    size_t count = profile->queue.rows.len - first;
    assert(count <= ROW_BATCH);
    if (!row_index_update(index, rows, size))
        return false;
    uint32_t hashes[ROW_BATCH] = {0};
    for (size_t i = 0; i < count; i++)
        hashes[i] = row_hash(queued_row(profile, first + i)->stack);
    row_index_prefetch(index, rows, size, hashes, count);

    for (size_t i = 0; i < count; i++) {
        const struct row *added = queued_row(profile, first + i);
        size_t number = row_index_claim(index, rows, size, added->stack, hashes[i]);
        if (!add_found(profile, added, number)) {
            row_index_free(index); // it may hold a row that was never added
            return false;
        }
    }
    return true;
}

static bool add_queued(struct profile *profile) {
    const char *frames = profile->queue.frames.ptr;
    for (size_t i = 0; i < profile->queue.rows.len; i++) {
        struct stored_stack *stack = &queued_row(profile, i)->stack;
        stack->frames = frames;
        frames += stored_bytes(*stack).len;
    }
    size_t done = 0;
    if (!add_sorted(profile, &done))
        return false;
    if (done == profile->queue.rows.len)
        return true;
    return add_unsorted(profile, done);
}

bool profile_flush(struct profile *profile) {
    bool ok = add_queued(profile);
    profile->queue.rows.len = 0;
    profile->queue.frames.len = 0;
    return ok;
}

// Returns a new row of the queue, whose weights are not set, or NULL if memory runs out.
ALWAYS_INLINE struct row *queue_stack(struct profile *profile, struct stack stack) {
    struct row_queue *queue = &profile->queue;
    uint32_t stand_in;
    if (!stack.depth) {
        stand_in = name_intern(&profile->names, STR(NO_STACK_NAME));
        if (stand_in == NO_ID)
            return NULL;
        stack = (struct stack){&stand_in, 1};
    }
    if (!rows_reserve(&queue->rows, profile_row_size(profile), queue->rows.len + 1))
        return NULL;
    struct row *row = queued_row(profile, queue->rows.len);
    if (!stack_store(stack, &queue->frames, &row->stack))
        return NULL;
    queue->rows.len++;
    return row;
}

static bool flush_if_full(struct profile *profile) {
    if (profile->queue.rows.len < ROW_BATCH)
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

bool profile_add_distinct(struct profile *profile, struct stack stack, weight_t weight) {
    assert(!profile->queue.rows.len && !profile_is_diff(profile));
    struct row *row = queue_stack(profile, stack);
    if (!row)
        return false;
    row->weights[0] = weight;
    profile->arrival = ARRIVED_UNSORTED;
    profile->queue.rows.len = 0;
    profile->queue.frames.len = 0;
    return add_new(profile, row);
}

void profile_drop_index(struct profile *profile) {
    row_index_free(&profile->index);
}

// Adds the rows of `old` to `profile`, with their new stacks. `frames` is room to work in.
static bool restack_rows(struct profile *profile, const struct profile *old, restack_fn *restack,
                         void *context, id_vec *frames) {
    if (!rows_reserve(&profile->rows, profile_row_size(profile), old->rows.len))
        return false;
    for (size_t i = 0; i < old->rows.len; i++) {
        const struct row *row = profile_row(old, i);
        if (!stored_load(row->stack, frames))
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
        .frames = profile->frames, .rows = profile->rows, .columns = profile->columns};
    row_index_free(&profile->index);
    profile->arrival = ARRIVED_SORTED;
    profile->frames = (struct arena){0};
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
                                 profile_name(profile, stored_leaf(row->stack)).ptr);
    }
    return true;
}

weight_t profile_column_total(const struct profile *profile, size_t column) {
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
        weight_t sum = profile_column_total(profile, column);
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
