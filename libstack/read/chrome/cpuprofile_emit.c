// Checks a CPU profile that has been read, and weighs its samples.
#include "base/sort.h"
#include "read/chrome/cpuprofile.h"

#define CPUPROFILE_METRIC "cpuprofile"
#define DAMAGED_TEXT "%s: the CPU profile is damaged: %s; record it again"

// A first sample that seems this many times longer than the others includes the profiler's start.
enum { LATE_START_FACTOR = 5 };

static bool deltas_from_timestamps(struct cpuprofile *p) {
    int64_t first = p->timestamps.at[0];
    if (p->start_time <= 0 || p->start_time > first)
        p->start_time = first;
    int64_t previous = p->start_time;
    vec_each (time, &p->timestamps) {
        if (!vec_push(&p->deltas, *time - previous))
            return false;
        previous = *time;
    }
    return true;
}

// Gives the older layout its deltas. Without timestamps, the samples share the time evenly.
static bool derive_deltas(struct cpuprofile *p) {
    if (!p->nested || p->deltas.len)
        return true;
    p->start_time = p->nested_start;
    if (p->timestamps.len)
        return deltas_from_timestamps(p);
    int64_t length = p->nested_end - p->nested_start;
    if (length <= 0)
        return true;
    while (p->deltas.len < p->samples.len)
        if (!vec_push(&p->deltas, length / (int64_t)p->samples.len))
            return false;
    return true;
}

// Each walk towards the root marks its nodes, and stops at those of an earlier one.
static bool note_cycles(struct cpuprofile *p) {
    id_vec walks = {0};
    if (!vec_extend(&walks, p->nodes.len))
        return false;
    for (uint32_t start = 0; start < p->nodes.len; start++) {
        uint32_t walk = start + 1;
        uint32_t node = start;
        while (node != NO_ID && !walks.at[node]) {
            walks.at[node] = walk;
            node = p->nodes.at[node].parent;
        }
        if (node != NO_ID && walks.at[node] == walk)
            cpuprofile_note_fault(p, "its nodes form a cycle");
    }
    vec_free(&walks);
    return true;
}

// Whether the file defines this node and all its callers.
static bool is_whole(const struct cpuprofile *p, uint32_t node) {
    for (; node != NO_ID; node = p->nodes.at[node].parent)
        if (!p->nodes.at[node].defined)
            return false;
    return true;
}

static bool build_stack(const struct cpuprofile *p, uint32_t node, struct stack root,
                        id_vec *frames) {
    frames->len = 0;
    if (!ids_append(frames, root.frames, root.depth))
        return false;
    for (; node != NO_ID; node = p->nodes.at[node].parent)
        if (p->nodes.at[node].frame != NO_ID && !vec_push(frames, p->nodes.at[node].frame))
            return false;
    if (frames->len)
        ids_reverse(frames->at + root.depth, frames->len - root.depth);
    return true;
}

// V8 writes some samples late, with a negative delta. Sets each key to the time since the start,
// which stays within the sum of all deltas so that the total does too.
static bool sort_samples(const struct cpuprofile *p, keyed_vec *order) {
    weight_t total = 0;
    vec_each (delta, &p->deltas)
        total += *delta;
    total = MIN(total, INT64_MAX / 2);
    if (!vec_extend(order, p->samples.len))
        return false;
    weight_t elapsed = 0;
    for (size_t i = 0; i < order->len; i++) {
        elapsed += p->deltas.at[i];
        order->at[i] = (struct keyed){(uint64_t)MAX(MIN(elapsed, total), 0), i};
    }
    return sort_keyed(order);
}

static bool find_median_interval(const keyed_vec *order, uint64_t *median) {
    keyed_vec intervals = {0};
    if (!vec_extend(&intervals, order->len - 1))
        return false;
    for (size_t i = 0; i < intervals.len; i++)
        intervals.at[i].key = order->at[i + 1].key - order->at[i].key;
    bool ok = sort_keyed(&intervals);
    if (ok)
        *median = intervals.at[intervals.len / 2].key;
    vec_free(&intervals);
    return ok;
}

// The first delta counts from the profiler's start, which may be long before it began to sample.
// Sets `weight` to that delta, or to the median interval if it is many times as long.
static bool weigh_first_sample(const keyed_vec *order, uint64_t *weight) {
    enum { FEWEST_FOR_MEDIAN = 3 };
    *weight = order->len ? order->at[0].key : 0;
    if (order->len < FEWEST_FOR_MEDIAN)
        return true;
    uint64_t usual;
    if (!find_median_interval(order, &usual))
        return false;
    if (usual && *weight / LATE_START_FACTOR >= usual)
        *weight = usual;
    return true;
}

static bool report_lost(struct collector *c, uint32_t metric, uint64_t count) {
    if (!collector_uses(c, metric) || !count)
        return true;
    return diag_loss(collector_diag(c),
                     "%s: left out %" PRIu64 " sample%s of the CPU profile, for naming a node "
                     "that does not exist",
                     collector_input_name(c), count, plural(count));
}

static bool report_fault(const struct cpuprofile *p, struct collector *c, uint32_t metric) {
    if (collector_needs_stack(c, metric))
        return diag_fail(collector_diag(c), DAMAGED_TEXT, collector_input_name(c), p->fault);
    if (!collector_uses(c, metric))
        return true;
    return diag_loss(collector_diag(c), DAMAGED_TEXT, collector_input_name(c), p->fault);
}

// Each sample weighs the time since the one before it.
static bool emit_samples(struct cpuprofile *p, struct collector *c, uint32_t metric,
                         const struct event *base, const keyed_vec *order, id_vec *frames) {
    uint64_t ns;
    if (!weigh_first_sample(order, &ns))
        return false;
    bool needs_stack = collector_needs_stack(c, metric);
    bool needs_line = needs_stack && collector_needs_offsets(c);
    struct event event = *base;
    event.name = STR(CPUPROFILE_METRIC);
    event.has |= HAS_TIME | HAS_WEIGHT;
    uint64_t lost = 0;
    for (size_t i = 0; i < order->len; i++) {
        size_t sample = order->at[i].value;
        uint32_t node = p->samples.at[sample];
        uint64_t elapsed = order->at[i].key;
        if (!is_whole(p, node)) {
            lost++;
            continue;
        }
        if (needs_stack && !build_stack(p, node, base->stack, frames))
            return false;
        if (needs_line && !cpuprofile_place_leaf(p, c, sample, frames))
            return false;
        event.stack = stack_of(frames);
        if (__builtin_add_overflow(p->start_time, elapsed, &event.time))
            event.time = INT64_MAX;
        if (i > 0)
            ns = elapsed - order->at[i - 1].key;
        event.weight = ns * WEIGHT_ONE;
        if (!collector_add(c, metric, &event))
            return false;
    }
    return report_lost(c, metric, lost);
}

bool cpuprofile_emit(struct cpuprofile *p, struct collector *c, const struct event *base) {
    struct metric_spec spec = {
        .name = STR(CPUPROFILE_METRIC), .unit = STR("ns"), .is_sampled = true};
    uint32_t metric = collector_metric(c, &spec);
    if (metric == NO_ID)
        return false;
    if (!derive_deltas(p) || !note_cycles(p))
        return false;
    if (p->samples.len != p->deltas.len)
        cpuprofile_note_fault(p, "its samples and timeDeltas differ in number");
    if (p->fault)
        return report_fault(p, c, metric);

    keyed_vec order = {0};
    id_vec frames = {0};
    bool ok = sort_samples(p, &order) && emit_samples(p, c, metric, base, &order, &frames);
    vec_free(&order);
    vec_free(&frames);
    return ok;
}
