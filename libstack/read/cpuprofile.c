#include "read/cpuprofile.h"

#include "base/sort.h"
#include "syntax/json.h"

#define DAMAGED_TEXT "%s: the CPU profile is damaged: %s; record it again"

static bool note_fault(struct cpuprofile *p, const char *fault) {
    if (!p->fault)
        p->fault = fault;
    return true;
}

// Our number for the node with this id in the file.
static uint32_t find_node(struct cpuprofile *p, struct str value) {
    int64_t id = INT64_MIN;
    if (!json_scaled(value, 0, &id))
        note_fault(p, "a node's id is not a number");
    uint32_t index = intern_add(&p->ids, STR_OBJECT(id));
    return index != p->nodes.len || vec_push(&p->nodes, (struct v8_node){NO_ID, NO_ID, false})
               ? index
               : NO_ID;
}

// An anonymous function is known only by its place.
static bool name_node(struct collector *c, struct str frame, uint32_t *id) {
    struct buf name = {0}, scratch = {0};
    struct str function = buf_set(&name, json_text(json_get(frame, "functionName"), &scratch));
    struct str url = json_text(json_get(frame, "url"), &scratch);
    bool is_root = str_is(function, "(root)"), srcline = c->options->naming.srcline;
    int64_t line = -1;
    json_scaled(json_get(frame, "lineNumber"), 0, &line); // from 0
    if (!function.len)
        buf_text(&name, "(anonymous)");
    if (url.len && (srcline || !function.len))
        buf_printf(&name, "%c%.*s:%" PRId64, srcline ? ':' : ' ', STR_ARG(str_basename(url)),
                   line + 1);
    *id = is_root ? NO_ID : name_intern(&c->profile->names, buf_str(&name));
    bool ok = !name.failed && !scratch.failed && (is_root || *id != NO_ID);
    buf_free(&name);
    buf_free(&scratch);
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
    uint32_t index = find_node(p, json_get(node, "id"));
    struct str parent = json_get(node, "parent"), frame = json_get(node, "callFrame");
    if (index == NO_ID || !name_node(c, frame.len ? frame : node, &p->nodes.at[index].name))
        return false;
    p->nodes.at[index].defined = true;
    struct json children = json_inside(json_get(node, "children"), '[');
    for (struct str child; json_element(&children, &child);)
        if (!link_nodes(p, index, find_node(p, child)))
            return false;
    return !parent.len || link_nodes(p, find_node(p, parent), index);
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
    if (str_is(key, "startTime"))
        json_scaled(value, 3, &p->start_time);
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
        if (!p->nodes.at[start].defined)
            note_fault(p, "it refers to a node that does not exist");
    }
    vec_free(&walks);
    return p->samples.len == p->deltas.len ||
           note_fault(p, "its samples and timeDeltas differ in number");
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

static bool report_fault(const struct cpuprofile *p, const struct collector *c, bool used) {
    if (used)
        return diag_fail(c->diag, DAMAGED_TEXT, c->input_name, p->fault);
    return !c->options->list || diag_loss(c->diag, DAMAGED_TEXT, c->input_name, p->fault);
}

bool cpuprofile_emit(struct cpuprofile *p, struct collector *c, const struct event *base) {
    uint32_t metric = collector_metric(c, STR(CPUPROFILE_METRIC), STR("ns"));
    if (metric == NO_ID || !check_nodes(p))
        return false;
    bool used = collector_takes(c, metric) && !c->options->list;
    if (p->fault)
        return report_fault(p, c, used);
    struct event event = *base;
    event.name = STR(CPUPROFILE_METRIC);
    event.has |= HAS_TIME | HAS_WEIGHT;
    id_vec frames = {0};
    keyed_vec order = {0};
    bool ok = sort_samples(p, &order);
    for (size_t i = 0; ok && i < order.len; i++) {
        if (__builtin_add_overflow(p->start_time, order.at[i].key, &event.time))
            event.time = INT64_MAX;
        event.weight = (order.at[i].key - (i ? order.at[i - 1].key : 0)) * WEIGHT_ONE;
        ok = !used || build_stack(p, (uint32_t)order.at[i].value, base->stack, &frames);
        event.stack = stack_of(&frames);
        ok = ok && collector_add(c, metric, &event);
    }
    vec_free(&order);
    vec_free(&frames);
    return ok;
}

void cpuprofile_free(struct cpuprofile *p) {
    intern_free(&p->ids);
    vec_free(&p->nodes);
    vec_free(&p->samples);
    vec_free(&p->deltas);
}
