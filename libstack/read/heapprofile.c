// V8's sampling heap profile, from node --heap-prof or DevTools: a call tree in which each node has
// the bytes that it allocated itself. V8 has undone the sampling already.
#include "read/json_document.h"
#include "read/reader.h"

#define METRIC "inuse"

static const char *const keys[] = {"head"};

enum { FUNCTION, URL, LINE, FRAME_KEYS };
static const char *const frame_keys[FRAME_KEYS] = {"functionName", "url", "lineNumber"};

struct node {
    uint32_t parent; // NO_ID for the head
    uint32_t frame;  // the collector's id; NO_ID for the root, and until the callFrame comes
    bool has_frame;
    struct str place; // where it starts
    struct str size;  // its raw selfSize
};

struct state {
    struct json_document *doc;
    VEC(struct node) nodes; // parents come before their children
    struct buf name;
    struct buf file;
    id_vec stack;
};

static bool read_call_frame(struct state *s, struct node *node, struct str call_frame) {
    struct str members[FRAME_KEYS];
    struct json object = json_over(call_frame);
    node->has_frame = json_pick(&object, frame_keys, FRAME_KEYS, members);
    struct frame frame = {.function = json_text(members[FUNCTION], &s->name),
                          .file = json_text(members[URL], &s->file)};
    if (s->name.failed || s->file.failed)
        return false;
    if (node->parent == NO_ID && str_is(frame.function, "(root)"))
        return true;
    uint64_t line_from_zero;
    if (str_to_u64(members[LINE], &line_from_zero))
        frame.line = line_from_zero + 1;
    if (!frame.function.len) {
        frame.function = STR("(anonymous)");
        frame.flags = FRAME_IS_ANONYMOUS;
    }
    node->frame = collector_frame(s->doc->collector, &frame);
    return node->frame != NO_ID;
}

// Enters the node that comes next, as a child of `current`, and makes it the current one.
static bool enter_node(struct state *s, struct json *j, uint32_t *current) {
    struct node node = {.parent = *current, .frame = NO_ID, .place = {j->at, 0}};
    if (!json_enter(j, '{'))
        return json_refuse(s->doc, "a node is not an object, so this is not a V8 heap profile");
    *current = (uint32_t)s->nodes.len;
    return vec_push(&s->nodes, node);
}

// Enters the next child of the current node, or leaves the array of its children.
static bool next_child(struct state *s, struct json *j, uint32_t *current) {
    if (!json_next(j))
        return true;
    return enter_node(s, j, current);
}

// Reads the next member of the current node. Of its children, it only enters the first.
static bool read_member(struct state *s, struct json *j, uint32_t *current) {
    struct str key = {0};
    struct str value = {0};
    if (!j->fresh)
        json_expect(j, ',');
    j->fresh = false;
    json_key(j, &key);
    if (str_is(key, "children") && json_peek(j) == '[') {
        json_enter(j, '[');
        return next_child(s, j, current);
    }
    json_value(j, &value);
    struct node *node = &s->nodes.at[*current];
    if (str_is(key, "selfSize"))
        node->size = value;
    if (str_is(key, "callFrame"))
        return read_call_frame(s, node, value);
    return true;
}

// Reads the tree in one pass, whatever the order of a node's members.
static bool read_tree(struct state *s) {
    struct json j = json_over(s->doc->members[0]);
    uint32_t current = NO_ID;
    if (!enter_node(s, &j, &current))
        return false;
    while (current != NO_ID && !j.status) {
        if (json_peek(&j) != '}') {
            if (!read_member(s, &j, &current))
                return false;
            continue;
        }
        struct str none;
        json_member(&j, &none, &none);
        current = s->nodes.at[current].parent;
        if (current != NO_ID && !next_child(s, &j, &current))
            return false;
    }
    return true;
}

static bool add_node(struct state *s, uint32_t metric, uint32_t leaf) {
    const struct node *node = &s->nodes.at[leaf];
    struct event event = {.name = STR(METRIC), .has = HAS_WEIGHT};
    if (weight_parse(node->size, &event.weight) != NUMBER_OK || event.weight < 0)
        return json_note_damage(s->doc, node->place, "a node's selfSize is no number of bytes");
    if (!event.weight)
        return true;
    s->stack.len = 0;
    for (uint32_t id = leaf; id != NO_ID; id = s->nodes.at[id].parent) {
        const struct node *caller = &s->nodes.at[id];
        if (!caller->has_frame)
            return json_note_damage(s->doc, caller->place, "a node has no callFrame");
        if (caller->frame != NO_ID && !vec_push(&s->stack, caller->frame))
            return false;
    }
    ids_reverse(s->stack.at, s->stack.len);
    event.stack = stack_of(&s->stack);
    s->doc->damage.good++;
    return collector_add(s->doc->collector, metric, &event);
}

static bool add_nodes(struct state *s) {
    struct metric_spec spec = {.name = STR(METRIC), .unit = STR("bytes")};
    uint32_t metric = collector_metric(s->doc->collector, &spec);
    collector_note_merged(s->doc->collector, "a V8 heap profile");
    for (uint32_t id = 0; id < s->nodes.len; id++) {
        if (!add_node(s, metric, id))
            return false;
    }
    return metric != NO_ID;
}

static bool read_document(struct json_document *doc) {
    struct state s = {.doc = doc};
    bool ok = read_tree(&s) && add_nodes(&s);
    vec_free(&s.nodes);
    vec_free(&s.stack);
    buf_free(&s.name);
    buf_free(&s.file);
    return ok;
}

static bool read_heapprofile(struct input *in, struct collector *collector) {
    static const struct json_format format = {keys, COUNT_OF(keys), read_document};
    return json_read_documents(in, collector, &format);
}

const struct reader heapprofile_reader = {.read = read_heapprofile};
