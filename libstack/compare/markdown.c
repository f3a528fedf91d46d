// The ranking, as the tables of GitHub's and GitLab's Markdown.
#include "base/terminal.h"
#include "compare/changes.h"

// An underscore inside a word starts no emphasis, and names are full of them.
static bool is_markup(struct str text, size_t at) {
    if (text.ptr[at] != '_')
        return is_one_of(text.ptr[at], "\\`*[]|~$");
    if (at == 0)
        return true;
    char previous = text.ptr[at - 1];
    return !is_alpha(previous) && !is_digit(previous);
}

static void add_escaped(struct buf *out, struct str raw) {
    struct buf clean = {0};
    terminal_text(&clean, raw, SIZE_MAX);
    struct str text = buf_str(&clean);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '<')
            buf_text(out, "&lt;");
        else if (c == '>')
            buf_text(out, "&gt;");
        else if (c == '&')
            buf_text(out, "&amp;");
        else if (is_markup(text, i))
            buf_printf(out, "\\%c", c);
        else
            buf_char(out, c);
    }
    if (clean.failed)
        out->failed = true;
    buf_free(&clean);
}

// Appends lines, which may name the input's unit, as a paragraph. Frees their buffer.
static void add_paragraph(struct buf *out, struct buf *lines) {
    for (struct str rest = buf_str(lines); rest.len;) {
        add_escaped(out, str_split(&rest, '\n'));
        buf_char(out, '\n');
    }
    if (lines->failed)
        out->failed = true;
    buf_free(lines);
}

// As code, a name such as @plt or #1 mentions no person and no issue.
static void start_row(struct buf *out, struct str name) {
    buf_text(out, "| <code>");
    add_escaped(out, name);
    buf_text(out, "</code> | ");
}

static void add_cell(struct buf *out, const struct ranking *r, weight_t amount, bool is_change) {
    text_figure(out, r->profile, amount, is_change);
    buf_text(out, " | ");
}

static void add_rest(struct buf *out, size_t count, size_t shown) {
    if (count > shown)
        buf_printf(out, "\n%zu more; `-n 0` shows all.\n", count - shown);
}

static bool write_plain(const struct ranking *r, const struct text_style *style,
                        struct output *out) {
    struct buf *text = &out->buf;
    struct buf lines = {0};
    text_total(&lines, r->profile, "Total: ", r->total.after);
    add_paragraph(text, &lines);
    buf_text(text, "\n| name | self | % | total | % | spread | callers |\n"
                   "|:--|--:|--:|--:|--:|--:|--:|\n");
    size_t shown = MIN(r->functions.len, style->rows);
    for (size_t i = 0; i < shown; i++) {
        const struct function *f = &r->functions.at[i];
        start_row(text, f->name);
        for (int key = 0; key < RANK_KEYS; key++) {
            add_cell(text, r, f->after[key], false);
            if (key != RANK_SPREAD)
                buf_printf(text, "%.2f%% | ", weight_percent(f->after[key], r->total.after));
        }
        buf_printf(text, "%" PRIu64 " |\n", f->callers);
        if (!output_spill(out))
            return false;
    }
    add_rest(text, r->functions.len, shown);
    return true;
}

static void add_change(struct buf *out, const struct ranking *r, const struct function *f) {
    start_row(out, f->name);
    add_cell(out, r, f->score, true);
    if (r->is_judged) {
        text_interval(out, r->profile, function_interval(r, f, r->key));
        buf_text(out, " | ");
    }
    buf_printf(out, "%+.2f%% | ", weight_percent(f->score, r->total.before));
    add_cell(out, r, f->before[r->key], false);
    add_cell(out, r, f->after[r->key], false);
    changes_own_share(out, r, f, 0);
    buf_text(out, " |\n");
}

static bool write_changes(struct changes *changes, struct output *out) {
    const struct ranking *r = changes->ranking;
    struct buf *text = &out->buf;
    buf_text(text, "\n**");
    changes_title(text, changes);
    buf_text(text, "**\n");
    if (!changes->count)
        return true;
    if (r->is_judged)
        buf_text(text, "\n| name | change | 95% interval | of all | before | after | of own |\n"
                       "|:--|--:|--:|--:|--:|--:|--:|\n");
    else
        buf_text(text, "\n| name | change | of all | before | after | of own |\n"
                       "|:--|--:|--:|--:|--:|--:|\n");
    for (size_t i = 0; i < changes->shown; i++) {
        add_change(text, r, changes_next(changes));
        if (!output_spill(out))
            return false;
    }
    add_rest(text, changes->count, changes->shown);
    return true;
}

bool markdown_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    if (!profile_is_diff(r->profile))
        return write_plain(r, style, out);
    struct buf lines = {0};
    changes_totals(&lines, r->profile, r->total);
    changes_basis(&lines, r->profile);
    changes_total_verdict(&lines, r);
    changes_sensitivity(&lines, r);
    add_paragraph(&out->buf, &lines);
    for (enum section section = 0; section < SECTIONS; section++) {
        struct changes changes = changes_start(r, section, style);
        if (section == SECTION_NOISE && !changes.count)
            continue;
        if (!write_changes(&changes, out))
            return false;
    }
    return true;
}
