// speedscope's values, and its sampled profiles: an array of stacks beside an array of weights.
#include "read/speedscope/state.h"

static bool is_mantissa(char c) {
    return c != 'e' && c != 'E';
}

bool speedscope_value(struct speedscope *s, struct str raw, weight_t *value) {
    // Moving the exponent keeps the digits that parsing before scaling would round away.
    struct str mantissa = str_take(&raw, is_mantissa);
    int64_t exponent = 0;
    if (raw.len) {
        raw = str_from(raw, 1);
        str_eat(&raw, "+");
        if (!str_to_i64(raw, &exponent) || exponent > INT32_MAX)
            return false;
    }
    exponent += s->profile->places;
    if (!exponent)
        return weight_parse(mantissa, value) == NUMBER_OK;
    buf_set(&s->number, mantissa);
    buf_char(&s->number, 'e');
    buf_i64(&s->number, exponent);
    return !s->number.failed && weight_parse(buf_str(&s->number), value) == NUMBER_OK;
}

int64_t speedscope_time(weight_t value) {
    // Half the range is left free, so that two times can be added or subtracted.
    const weight_t latest = INT64_MAX / 2;
    weight_t ns = value / WEIGHT_ONE;
    return (int64_t)MAX(MIN(ns, latest), -latest);
}

bool speedscope_add(struct speedscope *s, weight_t start, weight_t weight) {
    struct event event = s->base;
    event.stack = stack_of(&s->stack);
    event.weight = weight;
    if (s->profile->measure == MEASURE_TIME) {
        event.time = speedscope_time(start);
        event.has |= HAS_TIME;
    }
    return collector_add(s->doc->collector, s->metric, &event);
}

// Passes the next element of a sample if it is a frame's index, which is the hot case. The text has
// been validated, so the digits cannot run off its end.
static bool take_index(struct json *sample, size_t frame_count, size_t *index) {
    const char *at = sample->at;
    if (*at == ',')
        at++;
    if (!is_digit(*at))
        return false;
    for (*index = 0; is_digit(*at) && *index < frame_count; at++)
        *index = *index * 10 + (size_t)(*at - '0');
    if (*index >= frame_count || !is_one_of(*at, ",]"))
        return false;
    sample->at = at;
    sample->fresh = false;
    return true;
}

// Passes a sample, and appends its frames to the stack. Clears `is_sound` if it is damaged.
static bool push_frames(struct speedscope *s, struct json *samples, bool *is_sound) {
    struct str raw;
    if (json_peek(samples) != '[') {
        *is_sound = false;
        json_value(samples, &raw);
        return true;
    }
    json_enter(samples, '[');
    for (size_t index; take_index(samples, s->frames.len, &index);) {
        if (!vec_push(&s->stack, s->frames.at[index]))
            return false;
    }
    while (json_element(samples, &raw)) {
        uint64_t index;
        if (!str_to_u64(raw, &index) || index >= s->frames.len)
            *is_sound = false;
        else if (!vec_push(&s->stack, s->frames.at[index]))
            return false;
    }
    return true;
}

// The place in a sampled profile.
struct walk {
    struct json samples;
    struct json weights;
    size_t root_depth;
    weight_t now;          // the sum of the start and the weights so far
    struct str raw_weight; // the latest weight, which usually comes again
    weight_t weight;       // its value, or -1 if it has none
};

static bool read_sample(struct speedscope *s, struct walk *w, struct str raw_weight) {
    if (!str_eq(raw_weight, w->raw_weight) && !speedscope_value(s, raw_weight, &w->weight))
        w->weight = -1;
    w->raw_weight = raw_weight;

    struct str place = {w->samples.at, 0};
    bool is_sound = true;
    s->stack.len = w->root_depth;
    if (!push_frames(s, &w->samples, &is_sound))
        return false;
    if (w->weight < 0)
        return json_note_damage(s->doc, raw_weight, "a weight is negative, too large or no number");
    weight_t start = w->now;
    weight_add(&w->now, w->weight);
    if (!is_sound)
        return json_note_damage(s->doc, place, "a sample is not a list of the shared frames");
    s->doc->damage.good++;
    return speedscope_add(s, start, w->weight);
}

bool speedscope_read_samples(struct speedscope *s) {
    const struct str *members = s->profile->members;
    struct walk w = {.samples = json_inside(members[PROFILE_SAMPLES], '['),
                     .weights = json_inside(members[PROFILE_WEIGHTS], '['),
                     .root_depth = s->stack.len};
    if (w.samples.status || w.weights.status)
        return json_refuse(s->doc, "a sampled profile lacks its samples or its weights; have the "
                                   "profiler write the file again");
    if (!speedscope_value(s, members[PROFILE_START], &w.now))
        w.now = 0;
    for (;;) {
        struct str raw_weight;
        bool has_sample = json_next(&w.samples);
        bool has_weight = json_element(&w.weights, &raw_weight);
        if (has_sample != has_weight)
            return json_refuse(s->doc, "a profile does not have one weight for each sample; have "
                                       "the profiler write the file again");
        if (!has_sample)
            return true;
        if (!read_sample(s, &w, raw_weight))
            return false;
    }
}
