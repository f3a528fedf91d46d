// The ranking, for people.
#include "compare/changes.h"

// The columns of the terminal that the figures before a name take.
enum {
    PLAIN_COLUMNS = 3 * AMOUNT_WIDTH + 26,
    DIFF_COLUMNS = 3 * AMOUNT_WIDTH + 21,
    JUDGED_COLUMNS = 4 * AMOUNT_WIDTH + 12,
};

static void add_rest(struct buf *out, const struct text_style *style, size_t count, size_t shown) {
    if (count <= shown)
        return;
    text_ink(out, style, INK_DIM);
    buf_printf(out, "%zu more; -n 0 shows all", count - shown);
    text_ink(out, style, INK_NONE);
    buf_char(out, '\n');
}

static bool write_plain(const struct ranking *r, const struct text_style *style,
                        struct output *out) {
    struct buf *text = &out->buf;
    text_total(text, r->profile, "Total: ", r->total.after);
    buf_text(text, "\n\n");
    text_ink(text, style, INK_BOLD);
    buf_printf(text, "%*s%8s%*s%8s%*s%8s  name", AMOUNT_WIDTH, "self", "%", AMOUNT_WIDTH, "total",
               "%", AMOUNT_WIDTH, "spread", "callers");
    text_ink(text, style, INK_NONE);
    buf_char(text, '\n');
    for (size_t i = 0; i < MIN(r->functions.len, style->rows); i++) {
        const struct function *f = &r->functions.at[i];
        for (int key = 0; key < RANK_KEYS; key++) {
            text_ink(text, style, key == (int)r->key ? INK_BOLD : INK_NONE);
            text_amount(text, r->profile, f->after[key], false);
            if (key != RANK_SPREAD)
                buf_printf(text, " %6.2f%%", weight_percent(f->after[key], r->total.after));
        }
        text_ink(text, style, INK_NONE);
        buf_printf(text, " %7" PRIu64 "  ", f->callers);
        text_name(text, style, f->name, PLAIN_COLUMNS);
        if (!output_spill(out))
            return false;
    }
    add_rest(text, style, r->functions.len, style->rows);
    return true;
}

static void add_change(struct buf *text, const struct changes *changes,
                       const struct text_style *style, const struct function *f) {
    static const enum ink inks[SECTIONS] = {INK_GREW, INK_SHRANK, INK_DIM};
    const struct ranking *r = changes->ranking;
    text_ink(text, style, inks[changes->section]);
    text_amount(text, r->profile, f->score, true);
    if (r->is_judged)
        text_margin(text, r->profile, function_interval(r, f, r->key));
    buf_printf(text, " %+8.2f%%", weight_percent(f->score, r->total.before));
    text_ink(text, style, INK_NONE);
    text_amount(text, r->profile, f->before[r->key], false);
    text_amount(text, r->profile, f->after[r->key], false);
    if (!r->is_judged) {
        buf_char(text, ' ');
        changes_own_share(text, r, f, 8);
    }
    buf_text(text, "  ");
    text_name(text, style, f->name, r->is_judged ? JUDGED_COLUMNS : DIFF_COLUMNS);
}

// A line has no room for both the interval and the share of a function's own weight.
static void add_column_names(struct buf *text, const struct ranking *r) {
    buf_printf(text, "%*s", AMOUNT_WIDTH, "change");
    if (r->is_judged)
        buf_printf(text, "%*s", AMOUNT_WIDTH, "95% interval");
    buf_printf(text, "%10s%*s%*s", "of all", AMOUNT_WIDTH, "before", AMOUNT_WIDTH, "after");
    if (!r->is_judged)
        buf_printf(text, "%9s", "of own");
    buf_text(text, "  name");
}

static bool write_changes(struct changes *changes, const struct text_style *style,
                          struct output *out) {
    struct buf *text = &out->buf;
    buf_char(text, '\n');
    changes_title(text, changes);
    buf_char(text, '\n');
    if (!changes->count)
        return true;
    text_ink(text, style, INK_BOLD);
    add_column_names(text, changes->ranking);
    text_ink(text, style, INK_NONE);
    buf_char(text, '\n');
    for (size_t i = 0; i < changes->shown; i++) {
        add_change(text, changes, style, changes_next(changes));
        if (!output_spill(out))
            return false;
    }
    add_rest(text, style, changes->count, changes->shown);
    return true;
}

bool table_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    if (!profile_is_diff(r->profile))
        return write_plain(r, style, out);
    changes_totals(&out->buf, r->profile, r->total);
    changes_basis(&out->buf, r->profile);
    changes_total_verdict(&out->buf, r);
    changes_sensitivity(&out->buf, r);
    for (enum section section = 0; section < SECTIONS; section++) {
        struct changes changes = changes_start(r, section, style);
        if (section == SECTION_NOISE && !changes.count)
            continue;
        if (!write_changes(&changes, style, out))
            return false;
    }
    return true;
}
