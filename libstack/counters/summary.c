#include "counters/summary.h"

#include <inttypes.h>

#include "base/terminal.h"
#include "model/weight.h"

enum { LEVELS = 8, LOWEST_BAR = 0x2581, WIDEST_NAME = 48 };

static void add_spark(struct series *series, double value) {
    if (series->count == SPARK_WIDTH * series->stretch) {
        for (size_t i = 0; i < SPARK_WIDTH / 2; i++)
            series->sparks[i] = MAX(series->sparks[2 * i], series->sparks[2 * i + 1]);
        series->stretch *= 2;
    }
    double *spark = &series->sparks[series->count / series->stretch];
    *spark = series->count % series->stretch ? MAX(*spark, value) : value;
}

bool summary_add(struct summary *summary, struct str name, struct str pid, int64_t ns,
                 double value) {
    buf_set(&summary->key, name);
    buf_char(&summary->key, '\0');
    buf_add(&summary->key, pid);
    uint32_t id = summary->key.failed ? NO_ID : intern_add(&summary->keys, buf_str(&summary->key));
    if (id == NO_ID)
        return false;
    struct str key = intern_key(&summary->keys, id);
    struct series first = {str_upto(key, name.len), str_from(key, name.len + 1),
                           .least = value,          .greatest = value,
                           .peak_ns = ns,           .stretch = 1};
    if (id == summary->series.len && !vec_push(&summary->series, first))
        return false;
    struct series *series = &summary->series.at[id];
    if (value > series->greatest || (value == series->greatest && ns < series->peak_ns))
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
        long double share =
            range > 0 ? ((long double)series->sparks[i] - series->least) / range : 0;
        buf_utf8(out, LOWEST_BAR + (uint32_t)(MIN(share, 1) * (LEVELS - 1) + 0.5L));
    }
}

void summary_format(const struct summary *summary, bool sparklines, struct buf *out) {
    size_t width = strlen("counter");
    bool several_processes = false;
    vec_each (series, &summary->series) {
        width = MAX(width, MIN(terminal_width(series->name), WIDEST_NAME));
        several_processes |= !str_eq(series->pid, summary->series.at[0].pid);
    }
    buf_printf(out, "%-*s%s %9s %14s %14s %14s %14s\n", (int)width, "counter",
               several_processes ? "      pid" : "", "samples", "min", "mean", "max",
               "peak at (s)");
    struct buf peak = {0};
    vec_each (series, &summary->series) {
        terminal_text(out, series->name, SIZE_MAX);
        buf_printf(out, "%*s", (int)(width - MIN(width, terminal_width(series->name))), "");
        if (several_processes) {
            buf_printf(out, " %*s", (int)(8 - MIN(8, series->pid.len)), "");
            terminal_text(out, series->pid, SIZE_MAX);
        }
        peak.len = 0;
        weight_format(&peak, series->peak_ns); // billionths of a second
        buf_printf(out, " %9" PRIu64 " %14.12g %14.8Lg %14.12g %14s", series->count, series->least,
                   series->sum / series->count, series->greatest, buf_cstr(&peak));
        if (sparklines)
            add_sparkline(out, series);
        buf_char(out, '\n');
    }
    buf_free(&peak);
}

void summary_free(struct summary *summary) {
    intern_free(&summary->keys);
    vec_free(&summary->series);
    buf_free(&summary->key);
}
