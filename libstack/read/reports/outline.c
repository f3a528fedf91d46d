#include "read/reports/outline.h"

#include <assert.h>

void outline_init(struct outline *o, struct input *in, struct collector *collector) {
    *o = (struct outline){.in = in, .collector = collector, .damage.in = in};
}

void outline_free(struct outline *o) {
    vec_free(&o->frames);
    vec_free(&o->open);
    intern_free(&o->known);
    vec_free(&o->known_frames);
    buf_free(&o->key);
}

bool outline_add_metric(struct outline *o, const struct metric_spec *spec) {
    assert(o->metric_count < MOST_METRICS);
    assert(!o->rows);
    uint32_t metric = collector_metric(o->collector, spec);
    if (metric == NO_ID)
        return false;
    o->metrics[o->metric_count++] = metric;
    return true;
}

static bool close_row(struct outline *o) {
    const struct outline_row *row = &vec_last(&o->open);
    bool has_weight = false;
    for (size_t i = 0; i < o->metric_count; i++) {
        weight_add(&o->sums[i], row->values[i]);
        has_weight |= row->values[i] != 0;
    }
    if (has_weight) {
        struct metric_set set = {.metrics = o->metrics, .count = o->metric_count};
        o->event.stack = stack_of(&o->frames);
        if (!collector_add_values(o->collector, &set, row->values, &o->event))
            return false;
    }
    o->frames.len = row->first_frame;
    o->open.len--;
    return true;
}

static bool close_to(struct outline *o, size_t depth) {
    while (o->open.len > depth)
        if (!close_row(o))
            return false;
    return true;
}

static size_t depth_of(const struct outline *o, size_t level) {
    return level - MIN(level, o->root_level);
}

// Moves a callee's values out of its caller's. Returns false if the caller has too little.
static bool take_from_caller(struct outline *o, const weight_t *values) {
    weight_t *left = vec_last(&o->open).values;
    for (size_t i = 0; i < o->metric_count; i++)
        if (values[i] > left[i])
            return false;
    for (size_t i = 0; i < o->metric_count; i++)
        left[i] -= values[i];
    return true;
}

bool outline_skip(struct outline *o, size_t level, const char *fault) {
    // Without this, the callees of a damaged first row would pass for roots.
    if (!o->rows)
        o->root_level = level;
    o->rows++;
    return close_to(o, depth_of(o, level)) && damage_note(&o->damage, o->in->line, fault);
}

static enum row_result misfit(struct outline *o, const char *fault) {
    if (!damage_note(&o->damage, o->in->line, fault))
        return ROW_FAILED;
    return ROW_SKIPPED;
}

enum row_result outline_open(struct outline *o, size_t level, const weight_t *values) {
    assert(o->metric_count);
    if (!o->rows || level < o->root_level)
        o->root_level = level;
    size_t depth = depth_of(o, level);
    if (depth > o->open.len)
        return misfit(o, "the row's caller is missing");
    if (depth >= MAX_DEPTH) {
        diag_describe(o->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, o->in->name, o->in->line);
        return ROW_FAILED;
    }
    if (!close_to(o, depth))
        return ROW_FAILED;
    if (o->is_inclusive && depth && !take_from_caller(o, values))
        return misfit(o, "the row has more samples than its caller has left");
    if (!vec_reserve(&o->open, 1))
        return ROW_FAILED;
    struct outline_row *row = &o->open.at[o->open.len++];
    row->first_frame = o->frames.len;
    memcpy(row->values, values, o->metric_count * sizeof *values);
    o->rows++;
    o->damage.good++;
    return ROW_OPENED;
}

static void add_key_part(struct buf *key, struct str part) {
    buf_add(key, part);
    buf_char(key, '\n');
}

// Tidying a name is slow, and functions recur, so each one's frame is remembered.
bool outline_push(struct outline *o, const struct native_frame *frame) {
    o->key.len = 0;
    add_key_part(&o->key, frame->symbol);
    add_key_part(&o->key, frame->object);
    add_key_part(&o->key, frame->address);
    add_key_part(&o->key, frame->file);
    buf_add(&o->key, STR_OBJECT(frame->line));
    if (o->key.failed)
        return false;
    uint32_t known = intern_find(&o->known, buf_str(&o->key));
    if (known != NO_ID)
        return vec_push(&o->frames, o->known_frames.at[known]);

    size_t before = o->frames.len;
    if (!native_push(o->collector, frame, &o->frames))
        return false;
    if (o->frames.len != before + 1)
        return true;
    if (intern_add(&o->known, buf_str(&o->key)) == NO_ID)
        return false;
    return vec_push(&o->known_frames, vec_last(&o->frames));
}

bool outline_close(struct outline *o) {
    return close_to(o, 0);
}

bool outline_check_sum(struct outline *o, size_t metric, weight_t stated, weight_t slack) {
    assert(!o->open.len);
    // Damage explains a difference, and has its own report.
    if (o->damage.bad || weight_abs(o->sums[metric] - stated) <= slack)
        return true;
    return diag_loss(o->in->diag,
                     "%s:%" PRIu64 ": the rows add up to %.15g, but the report's total is %.15g; "
                     "it is cut short or filtered, so write it again in full",
                     o->in->name, o->in->line, weight_to_double(o->sums[metric]),
                     weight_to_double(stated));
}

void outline_restart(struct outline *o) {
    assert(!o->open.len);
    o->metric_count = 0;
    o->rows = 0;
    memset(o->sums, 0, sizeof o->sums);
}
