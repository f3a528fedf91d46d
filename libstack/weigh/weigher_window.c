// --time: which events and which parts of pairs count.
#include "weigh/weigher.h"

// Both ends of the window, as weights. An open end lies beyond any time.
struct bounds {
    weight_t from, to;
};

static struct bounds bounds_of(const struct weigher *w) {
    int64_t from = INT64_MIN;
    int64_t to = INT64_MAX;
    window_clip(&w->window, &from, &to);
    return (struct bounds){from * WEIGHT_ONE, to * WEIGHT_ONE};
}

static void set_origin(struct weigher *w, weight_t time) {
    int64_t ns = (int64_t)(time / WEIGHT_ONE);
    if (!w->window.has_origin || ns < w->earliest)
        w->earliest = ns;
    window_set_origin(&w->window, ns);
}

void weigher_place_window(struct weigher *w) {
    if (!window_is_given(&w->window))
        return;
    weight_t time;
    if (record_number(&w->record, w->time, &time))
        set_origin(w, time);
}

bool weigher_is_in_window(struct weigher *w) {
    if (!window_is_given(&w->window))
        return true;
    weight_t time;
    return weigher_number(w, w->time, &time) && weigher_overlaps(w, time, time);
}

bool weigher_overlaps(struct weigher *w, weight_t start, weight_t end) {
    if (!window_is_given(&w->window))
        return true;
    set_origin(w, start); // in case there has been no sample yet
    struct bounds bounds = bounds_of(w);
    bool overlaps = MAX(start, bounds.from) < MIN(end, bounds.to);
    if (start == end)
        overlaps = bounds.from <= start && start <= bounds.to;
    if (!overlaps)
        w->outside_window++;
    return overlaps;
}

void weigher_clip(const struct weigher *w, weight_t *start, weight_t *end) {
    struct bounds bounds = bounds_of(w);
    if (w->window.from.given)
        *start = MAX(*start, bounds.from);
    if (w->window.to.given)
        *end = MIN(*end, bounds.to);
}

weight_t weigher_window_end(const struct weigher *w) {
    return bounds_of(w).to;
}

// Pairs are written as they end, so their events are not in the order of their times. A mode's own
// input is, except for the switches that come before the first sample.
bool weigher_check_origin(struct weigher *w) {
    bool is_relative = w->window.from.relative || w->window.to.relative;
    if (!is_relative || w->options->mode || w->earliest >= w->window.origin)
        return true;
    return diag_loss(
        w->diag,
        "%s: + in --time counted from the first line's time, %.6f s, but a timeline "
        "counts from the earliest, %.6f s; add that to its seconds, and leave out the +",
        w->input_name, (double)w->window.origin / 1e9, (double)w->earliest / 1e9);
}
