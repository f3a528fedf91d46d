// Parses the JSON of a CPU profile.
#include "read/chrome/cpuprofile.h"

#include "base/time_units.h"
#include "syntax/json.h"

// The number that each layout gives to a file's first line.
enum { FLAT_FIRST_LINE = 0, NESTED_FIRST_LINE = 1 };

void cpuprofile_note_fault(struct cpuprofile *p, const char *fault) {
    if (!p->fault)
        p->fault = fault;
}

// Returns our number for the node with this id in the file, or NO_ID if memory runs out.
static uint32_t find_node(struct cpuprofile *p, struct str value) {
    int64_t id = INT64_MIN;
    json_scaled(value, 0, &id); // Anything but a number names a node that is never defined.
    uint32_t index = intern_add(&p->ids, STR_OBJECT(id));
    bool is_new = index == p->nodes.len;
    if (is_new && !vec_push(&p->nodes, (struct v8_node){.frame = NO_ID, .parent = NO_ID}))
        return NO_ID;
    return index;
}

// Returns the line counted from 1, or 0 if it is unknown.
static uint64_t line_of(struct str call_frame, int first_line) {
    int64_t line = first_line - 1;
    json_scaled(json_get(call_frame, "lineNumber"), 0, &line);
    return (uint64_t)MAX(line + 1 - first_line, 0);
}

static bool set_frame(struct v8_node *node, struct collector *c, struct frame frame) {
    if (str_is(frame.function, "(root)")) {
        node->frame = NO_ID;
        return true;
    }
    if (!frame.function.len) {
        frame.function = STR("(anonymous)");
        frame.flags = FRAME_IS_ANONYMOUS;
    }
    node->frame = collector_frame(c, &frame);
    return node->frame != NO_ID;
}

static bool define_node(struct v8_node *node, struct collector *c, struct str call_frame,
                        int first_line) {
    struct buf function = {0};
    struct buf url = {0};
    struct frame frame = {.function = json_text(json_get(call_frame, "functionName"), &function),
                          .file = json_text(json_get(call_frame, "url"), &url),
                          .line = line_of(call_frame, first_line)};
    node->defined = true;
    bool ok = !function.failed && !url.failed && set_frame(node, c, frame);
    buf_free(&function);
    buf_free(&url);
    return ok;
}

// Either node may be the NO_ID of a failed find_node, which is passed on as failure.
static bool link_nodes(struct cpuprofile *p, uint32_t parent, uint32_t child) {
    if (parent == NO_ID || child == NO_ID)
        return false;
    uint32_t *link = &p->nodes.at[child].parent;
    if (*link != NO_ID && *link != parent)
        cpuprofile_note_fault(p, "a node has two parents, or is in a cycle");
    *link = parent;
    return true;
}

// Returns whether a node's id is a number, and notes the damage if not.
static bool check_id(struct cpuprofile *p, struct str id) {
    int64_t number;
    if (json_scaled(id, 0, &number))
        return true;
    cpuprofile_note_fault(p, "a node's id is not a number");
    return false;
}

// Adds a node that names its children, its parent, or both.
static bool add_node(struct cpuprofile *p, struct collector *c, struct str node) {
    struct str id = json_get(node, "id");
    if (!check_id(p, id))
        return true;
    uint32_t index = find_node(p, id);
    if (index == NO_ID)
        return false;
    struct str call_frame = json_get(node, "callFrame");
    if (!call_frame.len)
        call_frame = node;
    if (!define_node(&p->nodes.at[index], c, call_frame, FLAT_FIRST_LINE))
        return false;
    if (collector_needs_offsets(c) &&
        !cpuprofile_add_ticks(p, &p->nodes.at[index], json_get(node, "positionTicks")))
        return false;

    struct json children = json_inside(json_get(node, "children"), '[');
    struct str child;
    while (json_element(&children, &child))
        if (!link_nodes(p, index, find_node(p, child)))
            return false;
    struct str parent = json_get(node, "parent");
    if (!parent.len)
        return true;
    return link_nodes(p, find_node(p, parent), index);
}

// Adds a node of the older layout, which holds its children.
static bool add_nested_node(struct cpuprofile *p, struct collector *c, struct str node,
                            uint32_t parent) {
    struct str id = json_get(node, "id");
    if (!check_id(p, id))
        return true;
    uint32_t index = find_node(p, id);
    if (index == NO_ID)
        return false;
    if (!define_node(&p->nodes.at[index], c, node, NESTED_FIRST_LINE))
        return false;
    if (parent != NO_ID && !link_nodes(p, parent, index))
        return false;

    struct json children = json_inside(json_get(node, "children"), '[');
    struct str child;
    while (json_element(&children, &child))
        if (!add_nested_node(p, c, child, index))
            return false;
    return true;
}

static bool add_nodes(struct cpuprofile *p, struct collector *c, struct str array) {
    struct json list = json_inside(array, '[');
    struct str item;
    while (json_element(&list, &item))
        if (!add_node(p, c, item))
            return false;
    return true;
}

static bool add_samples(struct cpuprofile *p, struct str array) {
    struct json list = json_inside(array, '[');
    struct str item;
    while (json_element(&list, &item)) {
        uint32_t node = find_node(p, item);
        if (node == NO_ID || !vec_push(&p->samples, node))
            return false;
    }
    return true;
}

// Appends an array of microseconds. `fault` is the damage to note if one is no number.
static bool add_times(struct cpuprofile *p, time_vec *times, struct str array, const char *fault) {
    struct json list = json_inside(array, '[');
    struct str item;
    while (json_element(&list, &item)) {
        int64_t ns;
        if (!json_scaled(item, US_TO_NS, &ns))
            cpuprofile_note_fault(p, fault);
        else if (!vec_push(times, ns))
            return false;
    }
    return true;
}

bool cpuprofile_add_member(struct cpuprofile *p, struct collector *c, struct str key,
                           struct str value) {
    if (str_is(key, "nodes"))
        return add_nodes(p, c, value);
    if (str_is(key, "samples"))
        return add_samples(p, value);
    if (str_is(key, "timeDeltas"))
        return add_times(p, &p->deltas, value, "a time delta is not a number");
    if (str_is(key, "lines") && collector_needs_offsets(c))
        return cpuprofile_add_lines(p, value);
    if (str_is(key, "timestamps"))
        return add_times(p, &p->timestamps, value, "a timestamp is not a number");
    if (str_is(key, "cpuProfile"))
        return cpuprofile_add_object(p, c, value);
    if (str_is(key, "head") && str_starts(value, "{")) {
        p->nested = true;
        return add_nested_node(p, c, value, NO_ID);
    }
    // The layout, and so the unit, may not be known yet.
    if (str_is(key, "startTime")) {
        json_scaled(value, US_TO_NS, &p->start_time);
        json_scaled(value, SECONDS_TO_NS, &p->nested_start);
    }
    if (str_is(key, "endTime"))
        json_scaled(value, SECONDS_TO_NS, &p->nested_end);
    return true;
}

bool cpuprofile_add_object(struct cpuprofile *p, struct collector *c, struct str object) {
    struct json members = json_inside(object, '{');
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value))
        if (!cpuprofile_add_member(p, c, key, value))
            return false;
    return true;
}

void cpuprofile_free(struct cpuprofile *p) {
    intern_free(&p->ids);
    vec_free(&p->nodes);
    vec_free(&p->samples);
    vec_free(&p->deltas);
    vec_free(&p->lines);
    vec_free(&p->ticks);
    vec_free(&p->timestamps);
}
