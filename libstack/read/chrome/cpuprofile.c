#include "read/chrome/cpuprofile.h"

#include "base/sort.h"
#include "syntax/json.h"

#define DAMAGED_TEXT "%s: the CPU profile is damaged: %s; record it again"

// A first sample that seems this many times longer than the others includes the profiler's start.
enum { LATE_START_FACTOR = 5 };

static bool note_fault(struct cpuprofile *p, const char *fault) {
    if (!p->fault)
        p->fault = fault;
    return true;
}

// Our number for the node with this id in the file.
static uint32_t find_node(struct cpuprofile *p, struct str value) {
    int64_t id = INT64_MIN;
    json_scaled(value, 0, &id); // anything else names a node that is never defined
    uint32_t index = intern_add(&p->ids, STR_OBJECT(id));
    return index != p->nodes.len || vec_push(&p->nodes, (struct v8_node){NO_ID, NO_ID, false})
               ? index
               : NO_ID;
}

// An anonymous function is known only by its place.
static bool name_node(struct collector *c, struct str object, int first_line, uint32_t *id) {
    struct buf function = {0};
    struct buf url = {0};
    struct frame frame = {.function = json_text(json_get(object, "functionName"), &function),
                          .file = json_text(json_get(object, "url"), &url)};
    int64_t line = first_line - 1;
    json_scaled(json_get(object, "lineNumber"), 0, &line);
    frame.line = (uint64_t)MAX(line + 1 - first_line, 0);
    if (!frame.function.len) {
        frame.function = STR("(anonymous)");
        frame.flags = FRAME_IS_ANONYMOUS;
    }
    bool is_root = str_is(frame.function, "(root)");
    *id = is_root ? NO_ID : collector_frame(c, &frame);
    bool ok = !function.failed && !url.failed && (is_root || *id != NO_ID);
    buf_free(&function);
    buf_free(&url);
    return ok;
}

static bool link_nodes(struct cpuprofile *p, uint32_t parent, uint32_t child) {
    if (parent == NO_ID || child == NO_ID)
        return false;
    uint32_t *link = &p->nodes.at[child].parent;
    if (*link != NO_ID && *link != parent)
        note_fault(p, "a node has two parents, or is in a cycle");
    *link = parent;
    return true;
}

static bool add_node(struct cpuprofile *p, struct collector *c, struct str node) {
    struct str id = json_get(node, "id");
    int64_t number;
    if (!json_scaled(id, 0, &number))
        return note_fault(p, "a node's id is not a number");
    uint32_t index = find_node(p, id);
    struct str parent = json_get(node, "parent"), frame = json_get(node, "callFrame");
    if (index == NO_ID || !name_node(c, frame.len ? frame : node, 0, &p->nodes.at[index].name))
        return false;
    p->nodes.at[index].defined = true;
    struct json children = json_inside(json_get(node, "children"), '[');
    for (struct str child; json_element(&children, &child);)
        if (!link_nodes(p, index, find_node(p, child)))
            return false;
    return !parent.len || link_nodes(p, find_node(p, parent), index);
}

// Adds a node of the older layout, which holds its children and counts lines from 1.
static bool add_nested_node(struct cpuprofile *p, struct collector *c, struct str node,
                            uint32_t parent) {
    struct str id = json_get(node, "id");
    int64_t number;
    if (!json_scaled(id, 0, &number))
        return note_fault(p, "a node's id is not a number");
    uint32_t index = find_node(p, id);
    if (index == NO_ID || !name_node(c, node, 1, &p->nodes.at[index].name))
        return false;
    p->nodes.at[index].defined = true;
    if (parent != NO_ID && !link_nodes(p, parent, index))
        return false;
    struct json children = json_inside(json_get(node, "children"), '[');
    for (struct str child; json_element(&children, &child);)
        if (!add_nested_node(p, c, child, index))
            return false;
    return true;
}

static bool add_timestamps(struct cpuprofile *p, struct str array) {
    struct json list = json_inside(array, '[');
    for (struct str item; json_element(&list, &item);) {
        int64_t ns;
        if (!json_scaled(item, 3, &ns))
            return note_fault(p, "a timestamp is not a number");
        if (!vec_push(&p->timestamps, ns))
            return false;
    }
    return true;
}

// Gives the older layout its deltas. Without timestamps, the samples share the time evenly.
static bool derive_deltas(struct cpuprofile *p) {
    if (!p->nested || p->deltas.len)
        return true;
    p->start_time = p->nested_start;
    if (p->timestamps.len && (p->start_time <= 0 || p->start_time > p->timestamps.at[0]))
        p->start_time = p->timestamps.at[0];
    int64_t previous = p->start_time;
    vec_each (time, &p->timestamps) {
        if (!vec_push(&p->deltas, *time - previous))
            return false;
        previous = *time;
    }
    int64_t length = p->nested_end - p->nested_start;
    if (p->timestamps.len || length <= 0)
        return true;
    while (p->deltas.len < p->samples.len)
        if (!vec_push(&p->deltas, length / (int64_t)p->samples.len))
            return false;
    return true;
}

static bool add_sample(struct cpuprofile *p, struct str value) {
    uint32_t node = find_node(p, value);
    return node != NO_ID && vec_push(&p->samples, node);
}

static bool add_delta(struct cpuprofile *p, struct str value) {
    int64_t ns;
    return json_scaled(value, 3, &ns) ? vec_push(&p->deltas, ns)
                                      : note_fault(p, "a time delta is not a number");
}

bool cpuprofile_add_member(struct cpuprofile *p, struct collector *c, struct str key,
                           struct str value) {
    if (str_is(key, "startTime")) {
        json_scaled(value, 3, &p->start_time);
        json_scaled(value, 9, &p->nested_start);
    }
    if (str_is(key, "endTime"))
        json_scaled(value, 9, &p->nested_end);
    if (str_is(key, "timestamps"))
        return add_timestamps(p, value);
    if (str_is(key, "head") && str_starts(value, "{")) {
        p->nested = true;
        return add_nested_node(p, c, value, NO_ID);
    }
    if (str_is(key, "cpuProfile"))
        return cpuprofile_add_object(p, c, value);
    bool nodes = str_is(key, "nodes"), samples = str_is(key, "samples");
    if (!nodes && !samples && !str_is(key, "timeDeltas"))
        return true;
    struct json list = json_inside(value, '[');
    for (struct str item; json_element(&list, &item);)
        if (!(nodes ? add_node(p, c, item) : samples ? add_sample(p, item) : add_delta(p, item)))
            return false;
    return true;
}

bool cpuprofile_add_object(struct cpuprofile *p, struct collector *c, struct str object) {
    struct json members = json_inside(object, '{');
    for (struct str key, value; json_member(&members, &key, &value);)
        if (!cpuprofile_add_member(p, c, key, value))
            return false;
    return true;
}

// Each walk towards the root marks its nodes, and stops at those of an earlier one.
static bool check_nodes(struct cpuprofile *p) {
    id_vec walks = {0};
    if (!vec_extend(&walks, p->nodes.len))
        return false;
    for (uint32_t start = 0; start < p->nodes.len; start++) {
        uint32_t node = start;
        for (; node != NO_ID && !walks.at[node]; node = p->nodes.at[node].parent)
            walks.at[node] = start + 1;
        if (node != NO_ID && walks.at[node] == start + 1)
            note_fault(p, "its nodes form a cycle");
    }
    vec_free(&walks);
    return p->samples.len == p->deltas.len ||
           note_fault(p, "its samples and timeDeltas differ in number");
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
        if (p->nodes.at[node].name != NO_ID && !vec_push(frames, p->nodes.at[node].name))
            return false;
    if (frames->len)
        ids_reverse(frames->at + root.depth, frames->len - root.depth);
    return true;
}

// V8 writes some samples late, with a negative delta. Sets each key to the time since the start,
// which stays within the sum of all deltas so that the total does too.
static bool sort_samples(const struct cpuprofile *p, keyed_vec *order) {
    weight_t total = 0, elapsed = 0;
    vec_each (delta, &p->deltas)
        total += *delta;
    total = MIN(total, INT64_MAX / 2);
    if (!vec_extend(order, p->samples.len))
        return false;
    for (size_t i = 0; i < order->len; i++) {
        elapsed += p->deltas.at[i];
        order->at[i] = (struct keyed){(uint64_t)MAX(MIN(elapsed, total), 0), p->samples.at[i]};
    }
    return sort_keyed(order);
}

// The first delta counts from the profiler's start, which may be long before it began to sample.
// Sets `weight` to that delta, or to the median interval if it is many times as long.
static bool weigh_first_sample(const keyed_vec *order, uint64_t *weight) {
    *weight = order->len ? order->at[0].key : 0;
    if (order->len < 3)
        return true;
    keyed_vec intervals = {0};
    bool ok = vec_extend(&intervals, order->len - 1);
    for (size_t i = 0; ok && i < intervals.len; i++)
        intervals.at[i].key = order->at[i + 1].key - order->at[i].key;
    ok = ok && sort_keyed(&intervals);
    uint64_t usual = ok ? intervals.at[intervals.len / 2].key : 0;
    if (usual && *weight / LATE_START_FACTOR >= usual)
        *weight = usual;
    vec_free(&intervals);
    return ok;
}

static bool report_lost(const struct collector *c, uint64_t count) {
    return !count || diag_loss(collector_diag(c),
                               "%s: left out %" PRIu64 " sample%s of the CPU profile, for naming "
                               "a node that does not exist",
                               collector_input_name(c), count, plural(count));
}

static bool report_fault(const struct cpuprofile *p, struct collector *c, uint32_t metric) {
    if (collector_needs_stack(c, metric))
        return diag_fail(collector_diag(c), DAMAGED_TEXT, collector_input_name(c), p->fault);
    return !collector_uses(c, metric) ||
           diag_loss(collector_diag(c), DAMAGED_TEXT, collector_input_name(c), p->fault);
}

bool cpuprofile_emit(struct cpuprofile *p, struct collector *c, const struct event *base) {
    struct metric_spec spec = {
        .name = STR(CPUPROFILE_METRIC), .unit = STR("ns"), .is_sampled = true};
    uint32_t metric = collector_metric(c, &spec);
    if (metric == NO_ID || !derive_deltas(p) || !check_nodes(p))
        return false;
    bool used = collector_needs_stack(c, metric);
    if (p->fault)
        return report_fault(p, c, metric);
    struct event event = *base;
    event.name = STR(CPUPROFILE_METRIC);
    event.has |= HAS_TIME | HAS_WEIGHT;
    id_vec frames = {0};
    keyed_vec order = {0};
    uint64_t first_weight = 0, lost = 0;
    bool ok = sort_samples(p, &order) && weigh_first_sample(&order, &first_weight);
    for (size_t i = 0; ok && i < order.len; i++) {
        if (!is_whole(p, (uint32_t)order.at[i].value)) {
            lost++;
            continue;
        }
        if (__builtin_add_overflow(p->start_time, order.at[i].key, &event.time))
            event.time = INT64_MAX;
        event.weight = (i ? order.at[i].key - order.at[i - 1].key : first_weight) * WEIGHT_ONE;
        ok = !used || build_stack(p, (uint32_t)order.at[i].value, base->stack, &frames);
        event.stack = stack_of(&frames);
        ok = ok && collector_add(c, metric, &event);
    }
    vec_free(&order);
    vec_free(&frames);
    if (!collector_uses(c, metric))
        return ok;
    return ok && report_lost(c, lost);
}

void cpuprofile_free(struct cpuprofile *p) {
    intern_free(&p->ids);
    vec_free(&p->nodes);
    vec_free(&p->samples);
    vec_free(&p->deltas);
    vec_free(&p->timestamps);
}
