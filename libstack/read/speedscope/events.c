// speedscope's evented profiles, in which frames open and close. The stretch between two events
// belongs to the frames that are open.
#include "read/speedscope/state.h"

enum { EVENT_TYPE, EVENT_AT, EVENT_FRAME, EVENT_KEYS };
static const char *const event_keys[EVENT_KEYS] = {"type", "at", "frame"};

// A distinct stack.
struct node {
    uint32_t parent; // NO_ID for an outermost frame
    uint32_t frame;  // the index of a shared frame
};

// The place in an evented profile.
struct sweep {
    struct speedscope *scope;
    bool only_sums;      // stretches are summed by node, so that a deep stack is added only once
    struct intern nodes; // each key is a struct node
    VEC(weight_t) sums;  // by node
    uint32_t top;        // the node of the open frames, or NO_ID
    weight_t now;
};

static struct node node_at(const struct sweep *w, uint32_t id) {
    struct node node;
    memcpy(&node, intern_key(&w->nodes, id).ptr, sizeof node);
    return node;
}

static bool add_stretch(struct speedscope *s, weight_t start, weight_t end) {
    if (s->profile->measure != MEASURE_TIME)
        return speedscope_add(s, start, end - start);
    int64_t from = speedscope_time(start);
    int64_t to = speedscope_time(end);
    if (from == to)
        return speedscope_add(s, start, end - start);
    collector_clip(s->doc->collector, &from, &to);
    if (to <= from)
        return true;
    // An end that was not clipped keeps its fraction of a nanosecond.
    if (from != speedscope_time(start))
        start = from * WEIGHT_ONE;
    if (to != speedscope_time(end))
        end = to * WEIGHT_ONE;
    return speedscope_add(s, start, end - start);
}

static bool pass_time(struct sweep *w, weight_t until) {
    weight_t start = w->now;
    if (until <= start)
        return true;
    w->now = until;
    if (w->top == NO_ID)
        return true;
    if (!w->only_sums)
        return add_stretch(w->scope, start, until);
    weight_add(&w->sums.at[w->top], until - start);
    return true;
}

static bool open_frame(struct sweep *w, uint32_t frame) {
    struct speedscope *s = w->scope;
    struct node node = {.parent = w->top, .frame = frame};
    uint32_t id = intern_add(&w->nodes, STR_OBJECT(node));
    if (id == NO_ID || !vec_extend(&w->sums, (size_t)id + 1))
        return false;
    if (s->stack.len >= MAX_DEPTH)
        return json_refuse(s->doc, TOO_DEEP_TEXT);
    w->top = id;
    s->open_counts.at[frame]++;
    return vec_push(&s->stack, s->frames.at[frame]);
}

// Closes the innermost frame, and returns its index.
static uint32_t close_top(struct sweep *w) {
    struct node node = node_at(w, w->top);
    w->top = node.parent;
    w->scope->open_counts.at[node.frame]--;
    w->scope->stack.len--;
    return node.frame;
}

static bool close_frame(struct sweep *w, uint32_t frame, struct str place) {
    struct speedscope *s = w->scope;
    if (!s->open_counts.at[frame])
        return json_note_damage(s->doc, place, "an event closes a frame that is not open");
    if (close_top(w) == frame)
        return true;
    while (close_top(w) != frame)
        continue;
    return json_note_damage(s->doc, place, "a frame closes before one that it called");
}

static bool read_event(struct sweep *w, struct json *events) {
    struct speedscope *s = w->scope;
    struct str place = {events->at, 0};
    struct str members[EVENT_KEYS] = {0};
    if (json_peek(events) == '{')
        json_pick(events, event_keys, EVENT_KEYS, members);
    else
        json_value(events, &place);

    bool opens = str_is(members[EVENT_TYPE], "\"O\"");
    if (!opens && !str_is(members[EVENT_TYPE], "\"C\""))
        return json_note_damage(s->doc, place, "an event's type is neither O nor C");
    uint64_t frame;
    if (!str_to_u64(members[EVENT_FRAME], &frame) || frame >= s->frames.len)
        return json_note_damage(s->doc, place, "an event's frame is none of the shared frames");
    weight_t at;
    if (!speedscope_value(s, members[EVENT_AT], &at))
        return json_note_damage(s->doc, place, "an event's time is too large or no number");
    if (at >= w->now)
        s->doc->damage.good++;
    else if (!json_note_damage(s->doc, place, "an event is earlier than the one before it"))
        return false;

    if (!pass_time(w, at))
        return false;
    if (opens)
        return open_frame(w, (uint32_t)frame);
    return close_frame(w, (uint32_t)frame, place);
}

static bool close_the_rest(struct sweep *w) {
    struct speedscope *s = w->scope;
    if (w->top == NO_ID)
        return true;
    weight_t end;
    if (speedscope_value(s, s->profile->members[PROFILE_END], &end) && !pass_time(w, end))
        return false;
    while (w->top != NO_ID)
        close_top(w);
    const struct input *in = s->doc->damage.in;
    return diag_loss(in->diag, "%s: some frames never close, so they last until their profile ends",
                     in->name);
}

static bool add_sums(struct sweep *w) {
    struct speedscope *s = w->scope;
    size_t root_depth = s->stack.len;
    for (uint32_t leaf = 0; leaf < w->sums.len; leaf++) {
        if (!w->sums.at[leaf])
            continue;
        s->stack.len = root_depth;
        for (uint32_t id = leaf; id != NO_ID; id = node_at(w, id).parent) {
            if (!vec_push(&s->stack, s->frames.at[node_at(w, id).frame]))
                return false;
        }
        ids_reverse(s->stack.at + root_depth, s->stack.len - root_depth);
        if (!speedscope_add(s, 0, w->sums.at[leaf]))
            return false;
    }
    return true;
}

static bool sweep_events(struct sweep *w, struct json *events) {
    while (json_next(events)) {
        if (!read_event(w, events))
            return false;
    }
    return close_the_rest(w) && add_sums(w);
}

bool speedscope_read_events(struct speedscope *s) {
    struct json events = json_inside(s->profile->members[PROFILE_EVENTS], '[');
    if (events.status)
        return json_refuse(s->doc, "an evented profile lacks its events; have the profiler write "
                                   "the file again");
    if (!vec_extend(&s->open_counts, s->frames.len))
        return false;
    struct sweep w = {.scope = s,
                      .only_sums = collector_grain(s->doc->collector) == GRAIN_SUMS,
                      .top = NO_ID,
                      .now = -WEIGHT_MAX};
    bool ok = sweep_events(&w, &events);
    intern_free(&w.nodes);
    vec_free(&w.sums);
    return ok;
}
