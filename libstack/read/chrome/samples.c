// Samples in a trace that name their stack by a key of its stackFrames.
#include <assert.h>

#include "read/chrome/state.h"

#define SAMPLES_METRIC "samples"

// A key may be 1 in one place and "1" in another.
static uint32_t find_frame(struct chrome *s, struct str key) {
    uint32_t id = intern_add(&s->frame_keys, key);
    if (id == s->frames.len && !vec_push(&s->frames, (struct stack_frame){NO_ID, NO_ID}))
        return NO_ID;
    return id;
}

static bool add_frame(struct chrome *s, struct str key, struct str object) {
    uint32_t id = find_frame(s, json_unescape(key, &s->scratch));
    struct str name = json_text(json_get(object, "name"), &s->scratch);
    struct stack_frame frame = {.parent = NO_ID};
    frame.name = collector_frame(s->collector, &(struct frame){.function = name});
    if (id == NO_ID || frame.name == NO_ID)
        return false;
    struct str parent = json_get(object, "parent");
    if (parent.len && !str_is(parent, "null")) {
        frame.parent = find_frame(s, json_text(parent, &s->scratch));
        if (frame.parent == NO_ID)
            return false;
    }
    s->frames.at[id] = frame;
    return true;
}

bool chrome_add_frames(struct chrome *s, struct str object) {
    struct json members = json_inside(object, '{');
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value))
        if (!add_frame(s, key, value))
            return false;
    return true;
}

// Sets `id` to the number of a JSON value's text, or of `fallback` if that is empty.
static bool intern_text(struct chrome *s, struct str value, const char *fallback, uint32_t *id) {
    struct str text = json_text(value, &s->scratch);
    if (!text.len)
        text = str_of(fallback);
    *id = intern_add(&s->sample_texts, text);
    return *id != NO_ID;
}

bool chrome_add_sample(struct chrome *s, const struct trace_event *event) {
    struct frame_sample sample = {.time = INT64_MIN, .weight = WEIGHT_ONE};
    json_scaled(event->time, US_TO_NS, &sample.time);
    if (!intern_text(s, event->name, SAMPLES_METRIC, &sample.kind) ||
        !intern_text(s, event->pid, "", &sample.pid) ||
        !intern_text(s, event->tid, "", &sample.tid))
        return false;

    // A sample whose weight cannot be read gets no frame, and is reported with those that lack one.
    struct str weight = json_text(json_get(event->raw, "weight"), &s->scratch);
    struct str frame_key = STR("");
    if (!weight.len || weight_parse(weight, &sample.weight) == NUMBER_OK)
        frame_key = json_text(event->frame, &s->scratch);
    sample.frame = find_frame(s, frame_key);
    if (sample.frame == NO_ID)
        return false;
    return vec_push(&s->samples, sample);
}

bool chrome_add_samples(struct chrome *s, struct str array) {
    struct json list = json_inside(array, '[');
    struct str item;
    while (json_element(&list, &item)) {
        struct trace_event event = {.raw = item,
                                    .name = json_get(item, "name"),
                                    .time = json_get(item, "ts"),
                                    .pid = json_get(item, "pid"),
                                    .tid = json_get(item, "tid"),
                                    .frame = json_get(item, "sf")};
        if (!chrome_add_sample(s, &event))
            return false;
    }
    return true;
}

// Sets 1 more than the thread that has it as its tid, or 0, for each of the samples' texts.
static bool index_threads(const struct chrome *s, id_vec *by_tid) {
    assert(s->sample_texts.keys.len > 0);
    if (!vec_extend(by_tid, s->sample_texts.keys.len))
        return false;
    for (uint32_t i = 0; i < s->owners.len; i++) {
        uint32_t tid = intern_find(&s->sample_texts, s->owners.at[i].id);
        bool is_thread = s->owners.at[i].process != NO_ID;
        if (tid != NO_ID && is_thread)
            by_tid->at[tid] = i + 1;
    }
    return true;
}

// A sample need not have a pid. It then belongs to the trace's thread with its tid.
static bool assign_threads(struct chrome *s, const id_vec *by_tid) {
    vec_each (sample, &s->samples) {
        struct trace_event event = {.pid = intern_key(&s->sample_texts, sample->pid),
                                    .tid = intern_key(&s->sample_texts, sample->tid)};
        if (!event.pid.len && by_tid->at[sample->tid])
            sample->thread = by_tid->at[sample->tid] - 1;
        else
            sample->thread = chrome_thread(s, &event);
        if (sample->thread == NO_ID)
            return false;
    }
    return true;
}

// Whether the frame's callers are all defined, and end at a root instead of going in a circle.
static bool is_whole(const struct chrome *s, uint32_t frame) {
    for (size_t depth = 0; frame != NO_ID; depth++) {
        if (s->frames.at[frame].name == NO_ID || depth > s->frames.len)
            return false;
        frame = s->frames.at[frame].parent;
    }
    return true;
}

static bool emit_sample(struct chrome *s, const struct frame_sample *sample, uint32_t metric,
                        id_vec *frames) {
    struct event event;
    if (!chrome_base_event(s, sample->thread, frames, &event))
        return false;
    size_t roots = frames->len;
    for (uint32_t frame = sample->frame; frame != NO_ID; frame = s->frames.at[frame].parent)
        if (!vec_push(frames, s->frames.at[frame].name))
            return false;
    ids_reverse(frames->at + roots, frames->len - roots);
    event.stack = stack_of(frames);
    event.name = intern_key(&s->sample_texts, sample->kind);
    event.weight = sample->weight;
    event.has |= HAS_WEIGHT;
    if (sample->time != INT64_MIN) {
        event.time = sample->time;
        event.has |= HAS_TIME;
    }
    return collector_add(s->collector, metric, &event);
}

static bool emit_each_sample(struct chrome *s, id_vec *frames) {
    struct collector *c = s->collector;
    uint64_t lost = 0;
    vec_each (sample, &s->samples) {
        struct metric_spec spec = {.name = intern_key(&s->sample_texts, sample->kind),
                                   .is_sampled = true};
        uint32_t metric = collector_metric(c, &spec);
        if (metric == NO_ID)
            return false;
        if (is_whole(s, sample->frame)) {
            if (!emit_sample(s, sample, metric, frames))
                return false;
        } else if (collector_uses(c, metric)) {
            lost++;
        }
    }
    if (!lost)
        return true;
    return diag_loss(collector_diag(c),
                     "%s: left out %" PRIu64 " sample%s, for lack of a whole stack in stackFrames "
                     "or of a weight that is a number",
                     collector_input_name(c), lost, plural(lost));
}

bool chrome_emit_samples(struct chrome *s) {
    if (!s->samples.len)
        return true;
    id_vec by_tid = {0};
    id_vec frames = {0};
    bool ok =
        index_threads(s, &by_tid) && assign_threads(s, &by_tid) && emit_each_sample(s, &frames);
    vec_free(&by_tid);
    vec_free(&frames);
    return ok;
}
