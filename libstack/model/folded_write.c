#include "base/pipeline.h"
#include "model/folded.h"
#include "model/order.h"

enum { ROWS_PER_PIECE = 256, PREFETCH_DISTANCE = 4 };

struct shared {
    const struct profile *profile;
    struct output *out;
    id_vec order;
    size_t next;
};

struct worker {
    size_t start, end; // in the order
    struct buf text;
};

static bool take_rows(void *shared, void *worker) {
    struct shared *s = shared;
    struct worker *w = worker;
    w->start = s->next;
    w->end = s->next = MIN(s->next + ROWS_PER_PIECE, s->order.len);
    return w->start < w->end;
}

static void format_row(struct buf *text, const struct profile *profile, const struct row *row) {
    stack_format(text, &profile->names, row->stack);
    for (size_t column = 0; column < profile_columns(profile); column++) {
        buf_char(text, ' ');
        weight_format(text, row->weights[column]);
    }
    buf_char(text, '\n');
}

static bool format_rows(const void *shared, void *worker) {
    const struct shared *s = shared;
    struct worker *w = worker;
    w->text.len = 0;
    for (size_t i = w->start; i < w->end; i++)
        __builtin_prefetch(profile_row(s->profile, s->order.at[i]));
    for (size_t i = w->start; i < w->end; i++) {
        struct str soon = stack_key(
            profile_row(s->profile, s->order.at[MIN(i + PREFETCH_DISTANCE, w->end - 1)])->stack);
        __builtin_prefetch(soon.ptr);
        __builtin_prefetch(soon.ptr + soon.len / 2);
        __builtin_prefetch(soon.ptr + soon.len);
        format_row(&w->text, s->profile, profile_row(s->profile, s->order.at[i]));
    }
    return !w->text.failed;
}

static bool write_rows(void *shared, void *worker) {
    return output_write(((struct shared *)shared)->out, buf_str(&((struct worker *)worker)->text));
}

static void release_worker(void *worker) {
    buf_free(&((struct worker *)worker)->text);
}

// Returns whether a reader would take the numbers in which all leaves end for weights.
static bool needs_declaration(const struct profile *profile) {
    // Without "# runs:", a diff has two weights, however many numbers there are.
    if (profile_is_diff(profile) && !profile->header.runs.before)
        return false;
    for (size_t i = 0; i < profile->rows.len; i++) {
        const struct row *row = profile_row(profile, i);
        struct str leaf = str_trim_end(profile_name(profile, stack_leaf(row->stack)));
        weight_t number;
        if (!name_split_number(&leaf, &number))
            return false;
    }
    return profile->rows.len > 0;
}

bool folded_write(const struct profile *profile, struct output *out, int threads) {
    static const struct pipeline pipeline = {sizeof(struct worker), take_rows, format_rows,
                                             write_rows, release_worker};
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
