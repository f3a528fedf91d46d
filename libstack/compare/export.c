// The ranking, for programs: exact numbers under fixed column names.
#include "base/csv.h"
#include "compare/text.h"
#include "syntax/json.h"

enum { PLAIN_COLUMNS = 6, DIFF_COLUMNS = 12, JUDGED_COLUMNS = 15 };

enum figure { AFTER, BEFORE, CHANGE, PERCENT, CALLERS, LOW, HIGH, SIGNIFICANT };

struct column {
    const char *name;
    enum figure figure;
    enum rank_key key;
};

// After "name".
static const struct column columns[JUDGED_COLUMNS] = {
    {"self", AFTER, RANK_SELF},
    {"total", AFTER, RANK_TOTAL},
    {.name = "callers", .figure = CALLERS},
    {"spread", AFTER, RANK_SPREAD},
    {"self_percent", PERCENT, RANK_SELF},
    {"total_percent", PERCENT, RANK_TOTAL},
    {"self_before", BEFORE, RANK_SELF},
    {"total_before", BEFORE, RANK_TOTAL},
    {"spread_before", BEFORE, RANK_SPREAD},
    {"self_change", CHANGE, RANK_SELF},
    {"total_change", CHANGE, RANK_TOTAL},
    {"spread_change", CHANGE, RANK_SPREAD},
    {"self_low", LOW, RANK_SELF},
    {"self_high", HIGH, RANK_SELF},
    {"significant", SIGNIFICANT, RANK_SELF},
};

static void add_cell(struct buf *out, const struct ranking *r, const struct function *f,
                     int column) {
    enum rank_key key = columns[column].key;
    switch (columns[column].figure) {
    case AFTER:
        weight_format(out, f->after[key]);
        break;
    case BEFORE:
        weight_format(out, f->before[key]);
        break;
    case CHANGE:
        weight_format(out, f->after[key] - f->before[key]);
        break;
    case PERCENT:
        buf_printf(out, "%.4f", weight_percent(f->after[key], r->total.after));
        break;
    case CALLERS:
        buf_u64(out, f->callers);
        break;
    case LOW:
        weight_format(out, function_interval(r, f, key).low);
        break;
    case HIGH:
        weight_format(out, function_interval(r, f, key).high);
        break;
    case SIGNIFICANT:
        buf_u64(out, f->is_significant[key]);
        break;
    }
}

static int column_count(const struct ranking *r) {
    if (r->is_judged)
        return JUDGED_COLUMNS;
    return profile_is_diff(r->profile) ? DIFF_COLUMNS : PLAIN_COLUMNS;
}

static bool write_rows(const struct ranking *r, const struct text_style *style, struct output *out,
                       char separator, void (*add_name)(struct buf *, struct str)) {
    buf_text(&out->buf, "name");
    for (int column = 0; column < column_count(r); column++)
        buf_printf(&out->buf, "%c%s", separator, columns[column].name);
    buf_char(&out->buf, '\n');
    for (size_t i = 0; i < MIN(r->functions.len, style->rows); i++) {
        add_name(&out->buf, r->functions.at[i].name);
        for (int column = 0; column < column_count(r); column++) {
            buf_char(&out->buf, separator);
            add_cell(&out->buf, r, &r->functions.at[i], column);
        }
        buf_char(&out->buf, '\n');
        if (!output_spill(out))
            return false;
    }
    return true;
}

bool tsv_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    return write_rows(r, style, out, '\t', buf_add);
}

bool csv_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    return write_rows(r, style, out, ',', csv_text);
}

bool json_write(const struct ranking *r, const struct text_style *style, struct output *out) {
    buf_char(&out->buf, '[');
    for (size_t i = 0; i < MIN(r->functions.len, style->rows); i++) {
        if (i > 0)
            buf_char(&out->buf, ',');
        buf_text(&out->buf, "\n{\"name\":");
        json_quote(&out->buf, r->functions.at[i].name);
        for (int column = 0; column < column_count(r); column++) {
            buf_printf(&out->buf, ",\"%s\":", columns[column].name);
            add_cell(&out->buf, r, &r->functions.at[i], column);
        }
        if (r->profile->header.unit) {
            buf_text(&out->buf, ",\"unit\":");
            json_quote(&out->buf, str_of(r->profile->header.unit));
        }
        buf_char(&out->buf, '}');
        if (!output_spill(out))
            return false;
    }
    buf_text(&out->buf, "\n]\n");
    return true;
}
