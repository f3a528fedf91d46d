#include "draw/chart_pieces.h"

#include <assert.h>

#include <math.h>

// The length of a sample, in ns, where no thread has two to measure between.
#define LONE_SAMPLE_LENGTH 1e6

struct placer {
    const struct sample_log *log;
    struct pieces *pieces;
    keyed_vec order;      // the samples' indices, thread by thread
    int64_t origin;       // the first sample's time
    double ns_per_weight; // 0 if weights are not times
};

static double nanoseconds_in(const char *unit) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double size = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is(str_of(unit), units[i]))
            return size;
        size *= 1000;
    }
    return 0;
}

static const struct sample *sample_at(const struct placer *p, size_t place) {
    return &p->log->samples.at[p->order.at[place].value];
}

static uint64_t time_at(const struct placer *p, size_t place) {
    return (uint64_t)sample_at(p, place)->time - (uint64_t)p->origin;
}

// Returns the place after the last sample of the thread whose samples begin at `start`.
static size_t end_of_thread(const struct placer *p, size_t start) {
    size_t end = start + 1;
    while (end < p->order.len && p->order.at[end].key == p->order.at[start].key)
        end++;
    return end;
}

// Finds the median distance between a thread's samples. Leaves `median` alone if they have one
// time.
static bool find_interval(const struct placer *p, size_t start, size_t end, double *median) {
    keyed_vec intervals = {0};
    if (!vec_reserve(&intervals, end - start))
        return false;
    assert(intervals.at);
    for (size_t i = start + 1; i < end; i++) {
        uint64_t interval = time_at(p, i) - time_at(p, i - 1);
        if (interval)
            intervals.at[intervals.len++] = (struct keyed){.key = interval};
    }
    bool ok = sort_keyed(&intervals);
    if (intervals.len) {
        size_t middle = (intervals.len - 1) / 2;
        *median = (double)intervals.at[middle].key;
    }
    vec_free(&intervals);
    return ok;
}

// Finds the interval for threads that have none of their own: that of the first that has.
static bool find_borrowed_interval(const struct placer *p, double *interval) {
    *interval = 0;
    for (size_t start = 0; start < p->order.len; start = end_of_thread(p, start)) {
        if (!find_interval(p, start, end_of_thread(p, start), interval))
            return false;
        if (*interval > 0)
            return true;
    }
    *interval = LONE_SAMPLE_LENGTH;
    return true;
}

// `next` is when the thread's next sample begins.
static struct piece make_piece(const struct placer *p, size_t place, double next, double interval) {
    const struct sample *sample = sample_at(p, place);
    struct sample_amount amount = sample_log_amount(p->log, sample);
    struct piece piece = {.weight = amount.weight,
                          .stack = sample_log_stack(p->log, sample),
                          .start = (double)time_at(p, place)};
    if (amount.has_duration && amount.duration >= 0) {
        piece.end = piece.start + (double)amount.duration;
        piece.reach = piece.end;
        return piece;
    }
    double length = interval;
    if (p->ns_per_weight > 0)
        length = weight_to_double(amount.weight) * p->ns_per_weight;
    piece.end = MIN(piece.start + round(length), next);
    bool has_small_gap = next - piece.end < length / 2;
    piece.reach = has_small_gap ? next : piece.end;
    return piece;
}

static bool add_lane(struct placer *p, size_t start, size_t end, double interval) {
    struct pieces *pieces = p->pieces;
    bool needs_interval = p->ns_per_weight <= 0;
    if (needs_interval && !find_interval(p, start, end, &interval))
        return false;

    struct lane lane = {.thread = sample_at(p, start)->thread, .start = pieces->all.len};
    for (size_t i = start; i < end; i++) {
        double next = INFINITY;
        if (i + 1 < end)
            next = (double)time_at(p, i + 1);
        struct piece piece = make_piece(p, i, next, interval);
        if (piece.weight < 0) {
            pieces->negative++;
            continue;
        }
        if (!vec_push(&pieces->all, piece))
            return false;
        weight_add(&pieces->total, piece.weight);
        pieces->extent = MAX(pieces->extent, piece.end);
    }
    lane.end = pieces->all.len;
    return vec_push(&pieces->lanes, lane);
}

static bool add_lanes(struct placer *p) {
    p->origin = sample_at(p, 0)->time;
    double interval;
    if (!find_borrowed_interval(p, &interval))
        return false;
    for (size_t start = 0; start < p->order.len; start = end_of_thread(p, start))
        if (!add_lane(p, start, end_of_thread(p, start), interval))
            return false;
    return true;
}

bool pieces_build(struct pieces *pieces, const struct sample_log *log, const char *unit) {
    struct placer p = {.log = log, .pieces = pieces, .ns_per_weight = nanoseconds_in(unit)};
    pieces->extent = 1;
    bool ok = sample_log_order_by_thread(log, &p.order) && add_lanes(&p);
    vec_free(&p.order);
    return ok;
}

void pieces_free(struct pieces *pieces) {
    vec_free(&pieces->all);
    vec_free(&pieces->lanes);
}
