#include "counters/summary.h"

#include <assert.h>
#include <inttypes.h>

#include "base/terminal.h"
#include "model/weight.h"

// Unicode has bars of so many heights, in order from this code point.
enum { LEVELS = 8, LOWEST_BAR = 0x2581 };
enum { WIDEST_NAME = 48, PID_WIDTH = 8 };

// What the table's rows have in common.
struct columns {
    size_t name_width;
    bool has_pid;
    bool has_sparkline;
};

static void add_spark(struct series *series, double value) {
    if (series->count == SPARK_WIDTH * series->stretch) {
        for (size_t i = 0; i < SPARK_WIDTH / 2; i++)
            series->sparks[i] = MAX(series->sparks[2 * i], series->sparks[2 * i + 1]);
        series->stretch *= 2;
    }
    uint64_t index = series->count / series->stretch;
    assert(index < SPARK_WIDTH);
    bool starts_stretch = series->count % series->stretch == 0;
    if (starts_stretch || value > series->sparks[index])
        series->sparks[index] = value;
}

// Finds or adds a series. Returns NULL if memory runs out.
static struct series *find_series(struct summary *summary, struct str name, struct str pid) {
    buf_set(&summary->key, name);
    buf_char(&summary->key, '\0');
    buf_add(&summary->key, pid);
    if (summary->key.failed)
        return NULL;
    uint32_t id = intern_add(&summary->keys, buf_str(&summary->key));
    if (id == NO_ID)
        return NULL;
    if (id == summary->series.len) {
        struct str key = intern_key(&summary->keys, id);
        struct series series = {
            .name = str_upto(key, name.len), .pid = str_from(key, name.len + 1), .stretch = 1};
        if (!vec_push(&summary->series, series))
            return NULL;
    }
    return &summary->series.at[id];
}

bool summary_add(struct summary *summary, struct str name, struct str pid, int64_t ns,
                 double value) {
    struct series *series = find_series(summary, name, pid);
    if (!series)
        return false;
    if (!series->count) {
        series->least = value;
        series->greatest = value;
        series->peak_ns = ns;
    }
    bool is_earlier_peak = value == series->greatest && ns < series->peak_ns;
    if (value > series->greatest || is_earlier_peak)
        series->peak_ns = ns;
    series->least = MIN(series->least, value);
    series->greatest = MAX(series->greatest, value);
    series->sum += value;
    add_spark(series, value);
    series->count++;
    return true;
}

static void add_sparkline(struct buf *out, const struct series *series) {
    long double range = (long double)series->greatest - series->least;
    buf_text(out, "  ");
    for (uint64_t i = 0; i * series->stretch < series->count; i++) {
        long double share = 0;
        if (range > 0)
            share = ((long double)series->sparks[i] - series->least) / range;
        uint32_t level = (uint32_t)(MIN(share, 1) * (LEVELS - 1) + 0.5L);
        buf_utf8(out, LOWEST_BAR + level);
    }
}

static void add_padding(struct buf *out, size_t used, size_t width) {
    if (used < width)
        buf_printf(out, "%*s", (int)(width - used), "");
}

static void add_row(struct buf *out, const struct series *series, const struct columns *columns) {
    terminal_text(out, series->name, SIZE_MAX);
    add_padding(out, terminal_width(series->name), columns->name_width);
    if (columns->has_pid) {
        buf_char(out, ' ');
        add_padding(out, series->pid.len, PID_WIDTH);
        terminal_text(out, series->pid, SIZE_MAX);
    }
    struct buf seconds = {0};
    weight_format(&seconds, series->peak_ns); // A weight counts billionths too.
    buf_printf(out, " %9" PRIu64 " %14.12g %14.8Lg %14.12g %14s", series->count, series->least,
               series->sum / series->count, series->greatest, buf_cstr(&seconds));
    buf_free(&seconds);
    if (columns->has_sparkline)
        add_sparkline(out, series);
    buf_char(out, '\n');
}

void summary_format(const struct summary *summary, bool sparklines, struct buf *out) {
    struct columns columns = {.name_width = strlen("counter"), .has_sparkline = sparklines};
    vec_each (series, &summary->series) {
        size_t width = MIN(terminal_width(series->name), WIDEST_NAME);
        columns.name_width = MAX(columns.name_width, width);
        if (!str_eq(series->pid, summary->series.at[0].pid))
            columns.has_pid = true;
    }
    buf_printf(out, "%-*s", (int)columns.name_width, "counter");
    if (columns.has_pid)
        buf_printf(out, " %*s", PID_WIDTH, "pid");
    buf_printf(out, " %9s %14s %14s %14s %14s\n", "samples", "min", "mean", "max", "peak at (s)");
    vec_each (series, &summary->series)
        add_row(out, series, &columns);
}

void summary_free(struct summary *summary) {
    intern_free(&summary->keys);
    vec_free(&summary->series);
    buf_free(&summary->key);
}
