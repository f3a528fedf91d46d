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
    struct stack_frame frame = {collector_frame(s->collector, &(struct frame){.function = name}),
                                NO_ID};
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
    for (struct str key, value; json_member(&members, &key, &value);)
        if (!add_frame(s, key, value))
            return false;
    return true;
}

bool chrome_add_sample(struct chrome *s, const struct trace_event *event) {
    struct frame_sample sample = {.time = INT64_MIN, .weight = WEIGHT_ONE};
    json_scaled(event->time, 3, &sample.time);
    struct str name = json_text(event->name, &s->scratch);
    sample.kind = intern_add(&s->sample_texts, name.len ? name : STR(SAMPLES_METRIC));
    sample.pid = intern_add(&s->sample_texts, json_text(event->pid, &s->scratch));
    sample.tid = intern_add(&s->sample_texts, json_text(event->tid, &s->scratch));
    // A sample whose weight cannot be read gets no frame, and is reported with those that lack one.
    struct str weight = json_text(json_get(event->raw, "weight"), &s->scratch);
    bool is_weighed = !weight.len || weight_parse(weight, &sample.weight) == NUMBER_OK;
    sample.frame = find_frame(s, is_weighed ? json_text(event->frame, &s->scratch) : STR(""));
    if (sample.kind == NO_ID || sample.pid == NO_ID || sample.tid == NO_ID || sample.frame == NO_ID)
        return false;
    return vec_push(&s->samples, sample);
}

bool chrome_add_samples(struct chrome *s, struct str array) {
    struct json list = json_inside(array, '[');
    for (struct str item; json_element(&list, &item);) {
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

// A sample need not have a pid. It then belongs to the trace's thread with its tid.
static bool find_threads(struct chrome *s) {
    id_vec by_tid = {0}; // 1 more than the owner, for each of the samples' texts
    assert(s->sample_texts.keys.len > 0);
    bool ok = vec_extend(&by_tid, s->sample_texts.keys.len);
    for (uint32_t i = 0; ok && i < s->owners.len; i++) {
        uint32_t tid = intern_find(&s->sample_texts, s->owners.at[i].id);
        if (tid != NO_ID && s->owners.at[i].process != NO_ID)
            by_tid.at[tid] = i + 1;
    }
    for (size_t i = 0; ok && i < s->samples.len; i++) {
        struct frame_sample *sample = &s->samples.at[i];
        struct trace_event event = {.pid = intern_key(&s->sample_texts, sample->pid),
                                    .tid = intern_key(&s->sample_texts, sample->tid)};
        if (!event.pid.len && by_tid.at[sample->tid])
            sample->thread = by_tid.at[sample->tid] - 1;
        else
            sample->thread = chrome_thread(s, &event);
        ok = sample->thread != NO_ID;
    }
    vec_free(&by_tid);
    return ok;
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

bool chrome_emit_samples(struct chrome *s) {
    struct collector *c = s->collector;
    if (!s->samples.len)
        return true;
    id_vec frames = {0};
    uint64_t lost = 0;
    bool ok = find_threads(s);
    for (size_t i = 0; ok && i < s->samples.len; i++) {
        const struct frame_sample *sample = &s->samples.at[i];
        struct str kind = intern_key(&s->sample_texts, sample->kind);
        uint32_t metric =
            collector_metric(c, &(struct metric_spec){.name = kind, .is_sampled = true});
        if (metric == NO_ID)
            ok = false;
        else if (is_whole(s, sample->frame))
            ok = emit_sample(s, sample, metric, &frames);
        else
            lost += collector_uses(c, metric);
    }
    vec_free(&frames);
    if (!ok || !lost)
        return ok;
    return diag_loss(collector_diag(c),
                     "%s: left out %" PRIu64 " sample%s, for lack of a whole stack in stackFrames "
                     "or of a weight that is a number",
                     collector_input_name(c), lost, plural(lost));
}
