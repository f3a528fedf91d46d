#include "model/packed_runs.h"

#include "model/packed_bytes.h"

// A weight is kept here and in the profile, both times in an array that doubles.
enum { BYTES_PER_WEIGHT = 4 * sizeof(weight_t) };

bool packed_runs_are_needed(const struct profile *profile) {
    const struct profile_header *header = &profile->header;
    if (!profile_is_diff(profile))
        return false;
    return header->runs.before || header->scale || header->period.before || header->period.after;
}

// Means have fractions that the runs lack, so the runs have a step of their own.
static weight_t find_step(const struct profile *profile) {
    weight_t step = 0;
    for (size_t i = 0; i < profile->rows.len; i++)
        for (size_t column = 0; column < profile_columns(profile); column++)
            step = packed_common_step(step, profile_row(profile, i)->weights[column]);
    return MAX(step, 1);
}

void packed_runs_add(struct buf *out, const struct tree *tree) {
    const struct profile_header *header = &tree->profile->header;
    pack_number(out, (uweight_t)header->period.before);
    pack_number(out, (uweight_t)header->period.after);
    pack_number(out, (uweight_t)header->scale);
    pack_number(out, header->runs.before);
    pack_number(out, header->runs.after);
    if (!header->runs.before)
        return;

    assert(runs_equal(header->runs, tree->profile->columns));
    weight_t step = find_step(tree->profile);
    pack_number(out, (uweight_t)step);
    for (size_t i = 0; i < tree->order.len; i++) {
        tree_prefetch(tree, i);
        for (size_t column = 0; column < profile_columns(tree->profile); column++)
            pack_signed(out, tree_row(tree, i)->weights[column], step);
    }
}

// Takes the weights of one side of a row, which must have this mean.
static bool take_side(struct packed_runs *runs, struct packed_source *source, weight_t step,
                      size_t count, weight_t mean) {
    weight_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        weight_t weight = source_signed(source, step, WEIGHT_MAX);
        if (source->stopped || !vec_push(&runs->weights, weight))
            return false;
        sum += weight;
    }
    if (weight_mean(sum, count) != mean)
        return source_refuse_damaged(source);
    return true;
}

static bool take_weights(struct packed_runs *runs, struct packed_source *source,
                         const packed_row_vec *rows) {
    struct runs counts = runs->header.runs;
    weight_t step = (weight_t)source_number(source, WEIGHT_MAX);
    if (!source_claim(source, rows->len, (counts.before + counts.after) * BYTES_PER_WEIGHT))
        return false;
    if (!step)
        return source_refuse_damaged(source);
    vec_each (row, rows) {
        if (!take_side(runs, source, step, counts.before, row->before))
            return false;
        if (!take_side(runs, source, step, counts.after, row->weight))
            return false;
    }
    return true;
}

bool packed_runs_take(struct packed_runs *runs, struct packed_source *source,
                      const packed_row_vec *rows) {
    if (runs->is_present)
        return source_refuse_damaged(source);
    runs->is_present = true;
    struct profile_header *header = &runs->header;
    header->period.before = (weight_t)source_number(source, WEIGHT_MAX);
    header->period.after = (weight_t)source_number(source, WEIGHT_MAX);
    header->scale = (weight_t)source_number(source, WEIGHT_MAX);
    header->runs.before = (size_t)source_number(source, MAX_RUNS);
    header->runs.after = (size_t)source_number(source, MAX_RUNS);
    if (source->stopped)
        return false;
    if (!header->runs.before && !header->runs.after)
        return true;
    if (!header->runs.before || !header->runs.after)
        return source_refuse_damaged(source);
    return take_weights(runs, source, rows);
}

const weight_t *packed_runs_of_row(const struct packed_runs *runs, size_t row) {
    struct runs counts = runs->header.runs;
    if (!counts.before)
        return NULL;
    return &runs->weights.at[row * (counts.before + counts.after)];
}

void packed_runs_free(struct packed_runs *runs) {
    vec_free(&runs->weights);
}
