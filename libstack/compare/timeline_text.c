// The timeline, for people and for programs.
#include "base/csv.h"
#include "compare/text.h"
#include "syntax/json.h"

enum { SECOND_DECIMALS = 9, BAR_WIDTH = 20 };

// How the table's rows are laid out.
struct table_shape {
    int decimals;     // of a start
    int start_width;  // in columns, without the unit
    int bar_width;    // 0 if there are no bars
    weight_t largest; // the total that fills a bar
};

// Returns an interval's start in ns, which as a weight is a number of seconds.
static weight_t start_of(const struct timeline *timeline, size_t index) {
    return (weight_t)index * timeline->step;
}

static struct str top_name(const struct timeline *timeline, const struct interval *interval) {
    if (interval->top == NO_ID)
        return STR("");
    return profile_name(timeline->profile, interval->top);
}

static struct table_shape shape_table(const struct timeline *timeline,
                                      const struct text_style *style) {
    struct table_shape shape = {.decimals = SECOND_DECIMALS};
    for (int64_t rest = timeline->step; rest % 10 == 0 && shape.decimals > 1; rest /= 10)
        shape.decimals--;
    shape.start_width = (int)strlen("0.") + shape.decimals;
    weight_t seconds = start_of(timeline, timeline->intervals.len - 1) / WEIGHT_ONE;
    for (; seconds >= 10; seconds /= 10)
        shape.start_width++;

    if (style->bars)
        shape.bar_width = BAR_WIDTH;
    vec_each (interval, &timeline->intervals)
        shape.largest = MAX(shape.largest, weight_abs(interval->total));
    return shape;
}

static void add_start(struct buf *out, const struct table_shape *shape, weight_t start) {
    uint64_t fraction = (uint64_t)(start % WEIGHT_ONE);
    for (int i = shape->decimals; i < SECOND_DECIMALS; i++)
        fraction /= 10;
    buf_printf(out, "%*" PRIu64 ".%0*" PRIu64 " s", shape->start_width - shape->decimals - 1,
               (uint64_t)(start / WEIGHT_ONE), shape->decimals, fraction);
}

// Any weight at all shows, if only as a dot.
static void add_bar(struct buf *out, const struct table_shape *shape, weight_t total) {
    static const char full[BAR_WIDTH + 1] = "####################";
    if (!shape->bar_width)
        return;
    int length = (int)(weight_percent(weight_abs(total), shape->largest) * BAR_WIDTH / 100 + 0.5);
    if (total && !length)
        buf_printf(out, " %-*s", BAR_WIDTH, ".");
    else
        buf_printf(out, " %-*.*s", BAR_WIDTH, length, full);
}

static void add_table_row(struct buf *out, const struct timeline *timeline,
                          const struct text_style *style, const struct table_shape *shape,
                          size_t index) {
    const struct interval *interval = &timeline->intervals.at[index];
    size_t row_start = out->len;
    add_start(out, shape, start_of(timeline, index));
    text_amount(out, timeline->profile, interval->total, false);
    if (interval->top == NO_ID) {
        buf_char(out, '\n');
        return;
    }
    add_bar(out, shape, interval->total);
    text_amount(out, timeline->profile, interval->self, false);
    buf_text(out, "  ");
    text_name(out, style, top_name(timeline, interval), out->len - row_start);
}

bool timeline_table_write(const struct timeline *timeline, const struct text_style *style,
                          struct output *out) {
    struct table_shape shape = shape_table(timeline, style);
    struct buf *text = &out->buf;
    buf_text(text, "Total: ");
    text_quantity(text, timeline->profile, timeline->total);
    buf_text(text, "\n\n");
    text_ink(text, style, INK_BOLD);
    buf_printf(text, "%*s%*s", shape.start_width + (int)strlen(" s"), "start", AMOUNT_WIDTH,
               "total");
    if (shape.bar_width)
        buf_printf(text, " %*s", shape.bar_width, "");
    buf_printf(text, "%*s  name", AMOUNT_WIDTH, "self");
    text_ink(text, style, INK_NONE);
    buf_char(text, '\n');
    for (size_t i = 0; i < timeline->intervals.len; i++) {
        add_table_row(text, timeline, style, &shape, i);
        if (!output_spill(out))
            return false;
    }
    return true;
}

static bool write_rows(const struct timeline *timeline, struct output *out, char separator,
                       void (*add_name)(struct buf *, struct str)) {
    struct buf *text = &out->buf;
    buf_printf(text, "start%ctotal%cname%cself\n", separator, separator, separator);
    for (size_t i = 0; i < timeline->intervals.len; i++) {
        const struct interval *interval = &timeline->intervals.at[i];
        weight_format(text, start_of(timeline, i));
        buf_char(text, separator);
        weight_format(text, interval->total);
        buf_char(text, separator);
        add_name(text, top_name(timeline, interval));
        buf_char(text, separator);
        weight_format(text, interval->self);
        buf_char(text, '\n');
        if (!output_spill(out))
            return false;
    }
    return true;
}

bool timeline_tsv_write(const struct timeline *timeline, struct output *out) {
    return write_rows(timeline, out, '\t', buf_add);
}

bool timeline_csv_write(const struct timeline *timeline, struct output *out) {
    return write_rows(timeline, out, ',', csv_text);
}

static void add_object(struct buf *out, const struct timeline *timeline, size_t index) {
    const struct interval *interval = &timeline->intervals.at[index];
    buf_text(out, "\n{\"start\":");
    weight_format(out, start_of(timeline, index));
    buf_text(out, ",\"total\":");
    weight_format(out, interval->total);
    buf_text(out, ",\"name\":");
    if (interval->top == NO_ID)
        buf_text(out, "null");
    else
        json_quote(out, top_name(timeline, interval));
    buf_text(out, ",\"self\":");
    weight_format(out, interval->self);
    if (timeline->profile->header.unit) {
        buf_text(out, ",\"unit\":");
        json_quote(out, str_of(timeline->profile->header.unit));
    }
    buf_char(out, '}');
}

bool timeline_json_write(const struct timeline *timeline, struct output *out) {
    buf_char(&out->buf, '[');
    for (size_t i = 0; i < timeline->intervals.len; i++) {
        if (i > 0)
            buf_char(&out->buf, ',');
        add_object(&out->buf, timeline, i);
        if (!output_spill(out))
            return false;
    }
    buf_text(&out->buf, "\n]\n");
    return true;
}
