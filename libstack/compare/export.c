// The ranking, for programs: exact numbers under fixed column names.
#include "base/csv.h"
#include "compare/text.h"
#include "syntax/json.h"

enum { PLAIN_COLUMNS = 6, DIFF_COLUMNS = 12 };

// After "name".
static const char *const columns[DIFF_COLUMNS] = {
    "self",        "total",        "callers",       "spread",      "self_percent", "total_percent",
    "self_before", "total_before", "spread_before", "self_change", "total_change", "spread_change",
};

static void add_cell(struct buf *out, const struct ranking *r, const struct function *f,
                     int column) {
    int key = column % RANK_KEYS;
    if (column < 2)
        weight_format(out, f->after[column]);
    else if (column == 2)
        buf_u64(out, f->callers);
    else if (column == 3)
        weight_format(out, f->after[RANK_SPREAD]);
    else if (column < PLAIN_COLUMNS)
        buf_printf(out, "%.4f", weight_percent(f->after[column - 4], r->total.after));
    else
        weight_format(out, column < PLAIN_COLUMNS + RANK_KEYS ? f->before[key]
                                                              : f->after[key] - f->before[key]);
}

static int column_count(const struct ranking *r) {
    return profile_is_diff(r->profile) ? DIFF_COLUMNS : PLAIN_COLUMNS;
}

static bool write_rows(const struct ranking *r, const struct text_style *style, struct output *out,
                       char separator, void (*add_name)(struct buf *, struct str)) {
    buf_text(&out->buf, "name");
    for (int column = 0; column < column_count(r); column++)
        buf_printf(&out->buf, "%c%s", separator, columns[column]);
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
        buf_text(&out->buf, i ? ",\n{\"name\":" : "\n{\"name\":");
        json_quote(&out->buf, r->functions.at[i].name);
        for (int column = 0; column < column_count(r); column++) {
            buf_printf(&out->buf, ",\"%s\":", columns[column]);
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
