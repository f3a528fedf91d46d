// The ranking, for people.
#include "base/terminal.h"
#include "compare/text.h"

#include <assert.h>

// In columns of the terminal: the least that a name gets, and what the figures before it take.
enum {
    NARROWEST_NAME = 16,
    PLAIN_COLUMNS = 3 * AMOUNT_WIDTH + 26,
    DIFF_COLUMNS = 3 * AMOUNT_WIDTH + 21
};

void text_ink(struct buf *out, const struct text_style *style, enum ink ink) {
    static const char *const codes[] = {
        [INK_NONE] = "0", [INK_BOLD] = "1", [INK_DIM] = "2", [INK_GREW] = "31", [INK_SHRANK] = "34",
    };
    if (style->color)
        buf_printf(out, "\033[%sm", codes[ink]);
}

static weight_t round_to_hundredths(weight_t amount) {
    weight_t hundredths;
    if (!weight_scale(amount, 100, WEIGHT_ONE, &hundredths))
        return amount;
    weight_t rounded = hundredths * (WEIGHT_ONE / 100);
    return MIN(MAX(rounded, -WEIGHT_MAX), WEIGHT_MAX);
}

void text_figure(struct buf *out, const struct profile *profile, weight_t amount, bool is_change) {
    const char *unit = profile->header.unit;
    if (!unit_scales(unit) && weight_abs(amount) > WEIGHT_ONE)
        amount = round_to_hundredths(amount); // the exact figure is in --tsv
    if (is_change && amount > 0)
        buf_char(out, '+');
    weight_format_human(out, amount, unit);
}

// A unit may be any text, so only known ones lose their "s".
static struct str singular_of(const char *unit) {
    static const char *const plurals[] = {"samples", "cycles",  "instructions", "events",
                                          "calls",   "objects", "allocations",  "page-faults"};
    for (size_t i = 0; i < COUNT_OF(plurals); i++)
        if (!strcmp(unit, plurals[i]))
            return (struct str){unit, strlen(unit) - 1};
    return str_of(unit);
}

void text_quantity(struct buf *out, const struct profile *profile, weight_t amount) {
    const char *unit = profile->header.unit;
    text_figure(out, profile, amount, false);
    if (!unit || unit_scales(unit))
        return;
    buf_char(out, ' ');
    bool is_one = weight_abs(amount) == WEIGHT_ONE;
    terminal_text(out, is_one ? singular_of(unit) : str_of(unit), SIZE_MAX);
}

void text_amount(struct buf *out, const struct profile *profile, weight_t amount, bool is_change) {
    struct buf text = {0};
    text_figure(&text, profile, amount, is_change);
    buf_printf(out, " %*s", AMOUNT_WIDTH - 1, buf_cstr(&text));
    if (text.failed)
        out->failed = true;
    buf_free(&text);
}

void text_name(struct buf *out, const struct text_style *style, struct str name, size_t used) {
    size_t room = NARROWEST_NAME;
    if (style->columns > used + NARROWEST_NAME)
        room = style->columns - used;
    terminal_text(out, name, room);
    buf_char(out, '\n');
}

void text_total(struct buf *out, const struct profile *profile, const char *label, weight_t total) {
    const char *unit = profile->header.unit;
    buf_text(out, label);
    weight_format_human(out, total, unit);
    if (unit && !unit_scales(unit)) {
        buf_char(out, ' ');
        terminal_text(out, str_of(unit), SIZE_MAX);
    }
}

static void add_rest(struct buf *out, const struct text_style *style, size_t count) {
    if (count <= style->rows)
        return;
    text_ink(out, style, INK_DIM);
    buf_printf(out, "%zu more; -n 0 shows all", count - style->rows);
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
    add_rest(text, style, r->functions.len);
    return true;
}

static void add_change(struct buf *text, const struct ranking *r, const struct text_style *style,
                       const struct function *f) {
    weight_t before = f->before[r->key];
    weight_t after = f->after[r->key];
    text_ink(text, style, f->score > 0 ? INK_GREW : INK_SHRANK);
    text_amount(text, r->profile, f->score, true);
    buf_printf(text, " %+8.2f%%", weight_percent(f->score, r->total.before));
    text_ink(text, style, INK_NONE);
    text_amount(text, r->profile, before, false);
    text_amount(text, r->profile, after, false);
    if (before && after)
        buf_printf(text, " %+7.0f%%  ", weight_percent(f->score, weight_abs(before)));
    else
        buf_printf(text, " %8s  ", after ? "new" : "gone");
    text_name(text, style, f->name, DIFF_COLUMNS);
}

// Regressions are counted from the top of the ranking, and gains from its bottom.
static const struct function *nth_change(const struct ranking *r, bool grew, size_t index) {
    assert(index < r->functions.len);
    if (grew)
        return &r->functions.at[index];
    return &r->functions.at[r->functions.len - 1 - index];
}

static size_t count_changes(const struct ranking *r, bool grew) {
    int sign = grew ? 1 : -1;
    size_t count = 0;
    vec_each (f, &r->functions)
        if (COMPARE(f->score, 0) == sign)
            count++;
    return count;
}

// Writes the table of regressions, or that of gains.
static bool write_changes(const struct ranking *r, const struct text_style *style, bool grew,
                          struct output *out) {
    static const char *const keys[] = {"self", "total", "spread"};
    struct buf *text = &out->buf;
    size_t count = count_changes(r, grew);
    buf_printf(text, "\n%s in %s weight", grew ? "Regressions" : "Gains", keys[r->key]);
    if (!count) {
        buf_text(text, ": none\n");
        return true;
    }
    buf_char(text, '\n');
    text_ink(text, style, INK_BOLD);
    buf_printf(text, "%*s%10s%*s%*s%9s  name", AMOUNT_WIDTH, "change", "of all", AMOUNT_WIDTH,
               "before", AMOUNT_WIDTH, "after", "of own");
    text_ink(text, style, INK_NONE);
    buf_char(text, '\n');
    for (size_t i = 0; i < MIN(count, style->rows); i++) {
        add_change(text, r, style, nth_change(r, grew, i));
        if (!output_spill(out))
            return false;
    }
    add_rest(text, style, count);
    return true;
}

bool table_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    if (!profile_is_diff(r->profile))
        return write_plain(r, style, out);
    text_total(&out->buf, r->profile, "Total: ", r->total.before);
    text_total(&out->buf, r->profile, " before, ", r->total.after);
    buf_text(&out->buf, " after");
    if (r->total.before)
        buf_printf(&out->buf, " (%+.2f%%)",
                   weight_percent(r->total.after - r->total.before, r->total.before));
    buf_char(&out->buf, '\n');
    return write_changes(r, style, true, out) && write_changes(r, style, false, out);
}
