// The JSON of Ruby's stackprof. Its `raw` array is a series of runs of equal samples: a depth, so
// many frame ids from the root, and a count. Newer versions add `raw_lines`, which has the same
// layout with lines in place of ids. The arrays of times have an element for each sample.
#include "base/time_units.h"
#include "read/json_document.h"
#include "read/reader.h"

enum { MODE, INTERVAL, SAMPLES, MISSED, FRAMES, RAW, RAW_LINES, TIMES, DELTAS, KEYS };
static const char *const keys[KEYS] = {
    "mode",
    "interval",
    "samples",
    "missed_samples",
    "frames",
    "raw",
    "raw_lines",
    "raw_sample_timestamps",
    "raw_timestamp_deltas",
};

enum { FRAME_NAME, FRAME_FILE, FRAME_LINE, FRAME_KEYS };
static const char *const frame_keys[FRAME_KEYS] = {"name", "file", "line"};

// One missed sample in so many is not worth a warning.
enum { TOLERATED_MISSES = 20 };

// What the interval counts in each mode.
static const struct mode {
    const char *name;
    const char *unit;
    int scale; // turns the interval into that unit; 0 if the mode has no interval
} modes[] = {
    {"cpu", "ns", NS_PER_US},
    {"wall", "ns", NS_PER_US},
    {"object", "objects", 1},
    {"custom", "samples", 0},
};

// An entry in the table of frames.
struct method {
    struct str members[FRAME_KEYS];
    uint32_t frame; // the collector's id, with the line of the method's definition
};

struct state {
    struct json_document *doc;
    struct intern ids;          // the frames' ids, as text
    VEC(struct method) methods; // under the same numbers
    struct buf name;
    struct buf file;

    uint32_t metric;
    struct event event; // its weight is that of one sample
    struct json raw;
    struct json lines;
    struct json times; // the timestamps, or in older files the deltas
    bool has_deltas;
    id_vec stack;
};

// Returns the collector's id for a method at a raw line, or NO_ID on failure.
static uint32_t frame_at(struct state *s, const struct method *method, struct str line) {
    struct frame frame = {.function = json_text(method->members[FRAME_NAME], &s->name),
                          .file = json_text(method->members[FRAME_FILE], &s->file)};
    if (s->name.failed || s->file.failed)
        return NO_ID;
    if (!str_to_u64(line, &frame.line))
        frame.line = 0;
    return collector_frame(s->doc->collector, &frame);
}

static bool read_frames(struct state *s) {
    struct json frames = json_inside(s->doc->members[FRAMES], '{');
    if (frames.status)
        return json_refuse(s->doc, "this has no table of frames, so it is not stackprof's JSON");
    struct str id;
    struct str value;
    while (json_member(&frames, &id, &value)) {
        struct method method;
        struct json object = json_over(value);
        if (!json_pick(&object, frame_keys, FRAME_KEYS, method.members))
            continue; // the samples that use it are reported
        method.frame = frame_at(s, &method, method.members[FRAME_LINE]);
        uint32_t index = intern_add(&s->ids, id);
        if (method.frame == NO_ID || index == NO_ID || !vec_extend(&s->methods, (size_t)index + 1))
            return false;
        s->methods.at[index] = method;
    }
    return true;
}

static const struct mode *find_mode(struct state *s) {
    struct str name = json_text(s->doc->members[MODE], &s->name);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (str_is(name, modes[i].name))
            return &modes[i];
    }
    return NULL;
}

static bool declare_metric(struct state *s) {
    const struct mode *mode = find_mode(s);
    if (!mode)
        return json_refuse(s->doc, "stackprof's mode must be cpu, wall, object or custom");
    struct str raw_interval = s->doc->members[INTERVAL];
    bool is_timed = mode->scale == NS_PER_US;
    weight_t period = WEIGHT_ONE;
    if (is_timed || (mode->scale && raw_interval.len)) {
        uint64_t interval;
        if (!str_to_u64(raw_interval, &interval) || !interval || interval > UINT32_MAX)
            return json_refuse(s->doc, "the interval is not a whole number above 0; have "
                                       "stackprof write the file again");
        period *= (weight_t)interval * mode->scale;
    }
    struct metric_spec spec = {
        .name = str_of(mode->name), .unit = str_of(mode->unit), .period = period};
    s->event = (struct event){.name = spec.name, .has = HAS_WEIGHT, .weight = period};
    s->metric = collector_metric(s->doc->collector, &spec);
    return s->metric != NO_ID;
}

// Moves the event on to the next sample's time. Returns false if the times have run out.
static bool next_time(struct state *s) {
    struct str raw;
    int64_t time;
    if (!json_element(&s->times, &raw) || !json_scaled(raw, US_TO_NS, &time)) {
        s->times = json_inside(STR(""), '[');
        return false;
    }
    if (s->has_deltas)
        time += s->event.time;
    s->event.time = MAX(MIN(time, INT64_MAX / 2), -(INT64_MAX / 2));
    return true;
}

// Adds a run of samples that have the current stack, or only passes their times if it is damaged.
static bool add_run(struct state *s, uint64_t count, bool is_sound) {
    struct collector *c = s->doc->collector;
    bool needs_each = collector_grain(c) != GRAIN_SUMS;
    s->event.stack = stack_of(&s->stack);
    for (; needs_each && count && next_time(s); count--) {
        struct event timed = s->event;
        timed.has |= HAS_TIME;
        if (is_sound && !collector_add(c, s->metric, &timed))
            return false;
    }
    if (!count || !is_sound)
        return true;
    struct event sum = s->event;
    if (!weight_scale(sum.weight, count, 1, &sum.weight))
        return json_refuse(s->doc, "a count of samples is beyond " WEIGHT_LIMIT_TEXT);
    return collector_add(c, s->metric, &sum);
}

// Passes the next element of `raw`, and of `raw_lines` if that is in use.
static bool step(struct state *s, struct str *element, struct str *line) {
    if (!json_element(&s->lines, line))
        *line = STR("");
    return json_element(&s->raw, element);
}

static bool push_method(struct state *s, uint32_t index, struct str line) {
    const struct method *method = &s->methods.at[index];
    uint32_t frame = method->frame;
    if (line.len && !str_is(line, "0"))
        frame = frame_at(s, method, line);
    return frame != NO_ID && vec_push(&s->stack, frame);
}

static bool report_broken_layout(struct state *s) {
    const struct input *in = s->doc->damage.in;
    return diag_loss(in->diag, "%s: the raw stacks break off at byte %td; the rest is left out",
                     in->name, s->raw.at - s->doc->start);
}

static bool read_runs(struct state *s) {
    struct str first;
    struct str element;
    struct str line;
    while (step(s, &first, &line)) {
        uint64_t depth;
        if (!str_to_u64(first, &depth))
            return report_broken_layout(s);
        bool is_sound = true;
        s->stack.len = 0;
        for (; depth && step(s, &element, &line); depth--) {
            uint32_t index = intern_find(&s->ids, element);
            if (index == NO_ID)
                is_sound = false;
            else if (!push_method(s, index, line))
                return false;
        }
        uint64_t count;
        if (depth || !step(s, &element, &line) || !str_to_u64(element, &count))
            return report_broken_layout(s);
        if (is_sound)
            s->doc->damage.good++;
        else if (!json_note_damage(s->doc, first, "a stack has a frame that the table lacks"))
            return false;
        if (!add_run(s, count, is_sound))
            return false;
    }
    return true;
}

static void warn_of_misses(const struct state *s, uint64_t samples) {
    uint64_t missed;
    bool is_timed = str_is(s->event.name, "cpu") || str_is(s->event.name, "wall");
    if (!is_timed || !str_to_u64(s->doc->members[MISSED], &missed))
        return;
    if (missed > samples / TOLERATED_MISSES)
        diag_warn(s->doc->damage.in->diag,
                  "%s: stackprof took %" PRIu64 " samples and missed %" PRIu64
                  ", so the times are too low; record with a longer interval",
                  s->doc->damage.in->name, samples, missed);
}

static bool read_samples(struct state *s) {
    const struct str *members = s->doc->members;
    struct collector *c = s->doc->collector;
    if (!members[RAW].len && str_is(members[SAMPLES], "0"))
        return true;
    s->raw = json_inside(members[RAW], '[');
    if (s->raw.status)
        return json_refuse(s->doc, "this stackprof profile has no whole stacks; record with "
                                   "raw: true, or with stackprof run --raw");
    s->lines = json_inside(collector_needs_lines(c) ? members[RAW_LINES] : STR(""), '[');
    s->has_deltas = !members[TIMES].len;
    s->times = json_inside(members[s->has_deltas ? DELTAS : TIMES], '[');
    if (s->times.status)
        collector_note_merged(c, "this version of stackprof");
    uint64_t samples;
    if (str_to_u64(members[SAMPLES], &samples))
        warn_of_misses(s, samples);
    return read_runs(s);
}

static bool read_document(struct json_document *doc) {
    struct state s = {.doc = doc};
    bool ok = read_frames(&s) && declare_metric(&s) && read_samples(&s);
    intern_free(&s.ids);
    vec_free(&s.methods);
    vec_free(&s.stack);
    buf_free(&s.name);
    buf_free(&s.file);
    return ok;
}

static bool read_stackprof(struct input *in, struct collector *collector) {
    static const struct json_format format = {keys, KEYS, read_document};
    return json_read_documents(in, collector, &format);
}

const struct reader stackprof_reader = {.read = read_stackprof};
