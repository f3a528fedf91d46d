#include "base/pipeline.h"
#include "model/folded.h"
#include "model/order.h"
#include "model/stack_writer.h"

enum { ROWS_PER_PIECE = 256, PREFETCH_DISTANCE = 4 };

struct shared {
    const struct profile *profile;
    struct output *out;
    id_vec order; // the numbers of the rows, sorted
    size_t next;  // the first place in that order that no worker has taken
};

struct worker {
    size_t start;  // the place of its first row in the order
    size_t end;    // and the place after its last
    id_vec frames; // of the row at hand
    struct stack_writer writer;
    struct buf text;
};

static const struct row *row_at(const struct shared *s, size_t place) {
    return profile_row(s->profile, s->order.at[place]);
}

static bool take_rows(void *shared, void *worker) {
    struct shared *s = shared;
    struct worker *w = worker;
    w->start = s->next;
    w->end = MIN(s->next + ROWS_PER_PIECE, s->order.len);
    s->next = w->end;
    return w->start < w->end;
}

static bool format_row(struct worker *w, const struct profile *profile, const struct row *row) {
    if (!stored_load(row->stack, &w->frames))
        return false;
    stack_write(&w->writer, &w->text, &profile->names, stack_of(&w->frames));
    for (size_t column = 0; column < profile_columns(profile); column++) {
        buf_char(&w->text, ' ');
        weight_format(&w->text, row->weights[column]);
    }
    buf_char(&w->text, '\n');
    return true;
}

static bool format_rows(const void *shared, void *worker) {
    const struct shared *s = shared;
    struct worker *w = worker;
    w->text.len = 0;
    // Sorted rows lie anywhere in memory, and so do their frames.
    for (size_t i = w->start; i < w->end; i++)
        __builtin_prefetch(row_at(s, i));
    for (size_t i = w->start; i < w->end; i++) {
        const struct row *soon = row_at(s, MIN(i + PREFETCH_DISTANCE, w->end - 1));
        __builtin_prefetch(soon->weights);
        __builtin_prefetch(soon->stack.frames);
        __builtin_prefetch(stored_address(soon->stack, soon->stack.depth - 1));
        if (!format_row(w, s->profile, row_at(s, i)))
            return false;
    }
    return !w->text.failed;
}

static bool write_rows(void *shared, void *worker) {
    const struct shared *s = shared;
    const struct worker *w = worker;
    return output_write(s->out, buf_str(&w->text));
}

static void release_worker(void *worker) {
    struct worker *w = worker;
    vec_free(&w->frames);
    stack_writer_free(&w->writer);
    buf_free(&w->text);
}

// Returns whether a reader would take the numbers in which all leaves end for weights.
static bool needs_declaration(const struct profile *profile) {
    // Without "# runs:", a diff has two weights, however many numbers there are.
    if (profile_is_diff(profile) && !profile->header.runs.before)
        return false;
    for (size_t i = 0; i < profile->rows.len; i++) {
        const struct row *row = profile_row(profile, i);
        struct str leaf = str_trim_end(profile_name(profile, stored_leaf(row->stack)));
        weight_t number;
        if (!name_split_number(&leaf, &number))
            return false;
    }
    return profile->rows.len > 0;
}

bool folded_write(const struct profile *profile, struct output *out, int threads) {
    static const struct pipeline pipeline = {.worker_size = sizeof(struct worker),
                                             .take = take_rows,
                                             .work = format_rows,
                                             .commit = write_rows,
                                             .release = release_worker};
    if (!profile_check_rows(profile, out->diag))
        return false;
    if (needs_declaration(profile))
        buf_text(&out->buf, "# format: folded\n");
    profile_header_format(&out->buf, &profile->header, profile_is_diff(profile));
    struct shared shared = {.profile = profile, .out = out};
    bool ok = profile_order(profile, ORDER_BYTEWISE, threads, &shared.order) &&
              pipeline_run(&pipeline, &shared, threads);
    vec_free(&shared.order);
    return ok;
}
