#include "read/jfr/samples.h"

#include <assert.h>

#include "read/jfr/fields.h"
#include "read/jfr/stacks.h"

// How a type of event is weighed.
struct measure {
    const char *event;
    const char *unit;
    enum jfr_role field; // JFR_OTHER_FIELD if each event weighs 1
};

// The earliest of these that a recording has is its default. The last row is for all other types.
static const struct measure measures[] = {
    {"jdk.ExecutionSample", "samples", JFR_OTHER_FIELD},
    {"jdk.CPUTimeSample", "samples", JFR_OTHER_FIELD},
    {"profiler.WallClockSample", "samples", JFR_SAMPLES},
    {"jdk.ObjectAllocationSample", "bytes", JFR_WEIGHT},
    // The object that starts a new buffer stands for all that go into it.
    {"jdk.ObjectAllocationInNewTLAB", "bytes", JFR_TLAB_SIZE},
    {"jdk.ObjectAllocationOutsideTLAB", "bytes", JFR_ALLOCATION_SIZE},
    {"profiler.LiveObject", "bytes", JFR_ALLOCATION_SIZE},
    {"profiler.Malloc", "bytes", JFR_SIZE},
    {"jdk.NativeMethodSample", "samples", JFR_OTHER_FIELD},
    {"jdk.JavaMonitorEnter", "ns", JFR_DURATION},
    {"profiler.NativeLock", "ns", JFR_DURATION},
    {"jdk.ThreadPark", "ns", JFR_DURATION},
    {"jdk.JavaMonitorWait", "ns", JFR_DURATION},
    {"jdk.JavaMonitorInflate", "ns", JFR_DURATION},
    {"jdk.ThreadSleep", "ns", JFR_DURATION},
    {"jdk.VirtualThreadPinned", "ns", JFR_DURATION},
    {"jdk.SocketRead", "ns", JFR_DURATION},
    {"jdk.SocketWrite", "ns", JFR_DURATION},
    {"jdk.FileRead", "ns", JFR_DURATION},
    {"jdk.FileWrite", "ns", JFR_DURATION},
    {"jdk.FileForce", "ns", JFR_DURATION},
    {"jdk.MethodTrace", "ns", JFR_DURATION},
    {NULL, "events", JFR_OTHER_FIELD},
};

// What is known of one type in this chunk.
struct event_type {
    const struct measure *measure; // NULL if the type has no stacks
    size_t samples;
    uint32_t metric;
};

struct sample {
    int64_t time;
    int64_t weight;
    size_t event;    // its index in the chunk
    uint32_t thread; // a constant, or NO_ID
    uint32_t trace;  // the same
    bool lacks_trace;
};

struct state {
    struct jfr_recording *recording;
    const struct jfr_chunk *chunk;
    VEC(struct event_type) types;
    VEC(struct sample) samples;
    uint32_t execution_type, setting_type, jvm_type; // NO_ID if absent
    bool samples_execution;                          // the settings say so
    int64_t pid;                                     // 0 if unknown
    struct jfr_stacks stacks;
    id_vec frames;
    struct buf text;
};

static const struct measure *measure_of(const struct jfr_metadata *m, const struct jfr_type *type) {
    bool has_stack = false;
    for (size_t i = 0; i < type->field_count; i++)
        has_stack |= m->fields.at[type->first_field + i].role == JFR_STACK_TRACE;
    if (!has_stack)
        return NULL;
    const struct measure *measure = measures;
    while (measure->event && !str_is(type->name, measure->event))
        measure++;
    return measure;
}

static bool find_types(struct state *s) {
    const struct jfr_metadata *m = &s->chunk->metadata;
    s->execution_type = jfr_type_named(m, measures[0].event);
    s->setting_type = jfr_type_named(m, "jdk.ActiveSetting");
    s->jvm_type = jfr_type_named(m, "jdk.JVMInformation");
    vec_each (type, &m->types)
        if (!vec_push(&s->types, (struct event_type){.measure = measure_of(m, type)}))
            return false;
    return true;
}

// ---- Finding the samples ----

static bool note_damage(struct state *s, struct jfr_object event, const char *fault) {
    uint64_t place = s->recording->offset + (uint64_t)(event.bytes.ptr - s->chunk->bytes.ptr);
    return damage_note(&s->recording->damage, place, fault);
}

static bool text_is(struct state *s, struct jfr_value value, const char *wanted) {
    s->text.len = 0;
    jfr_text(&s->text, s->chunk, value);
    return str_is(buf_str(&s->text), wanted);
}

static void note_setting(struct state *s, const struct jfr_record *setting) {
    uint64_t id = (uint64_t)jfr_number(s->chunk, setting->at[JFR_ID]);
    uint32_t type = jfr_type_with_id(&s->chunk->metadata, id);
    if (type == NO_ID || type != s->execution_type)
        return;
    if (text_is(s, setting->at[JFR_NAME], "enabled"))
        s->samples_execution |= text_is(s, setting->at[JFR_VALUE], "true");
}

// Returns a negative number if the event has no possible weight.
static int64_t weigh(const struct jfr_chunk *chunk, const struct jfr_record *record,
                     enum jfr_role role) {
    if (role == JFR_OTHER_FIELD)
        return 1;
    if (!record->at[role].field)
        return -1;
    int64_t number = jfr_number(chunk, record->at[role]);
    if (role == JFR_DURATION)
        return jfr_span_ns(chunk, number);
    if (role == JFR_TLAB_SIZE && !number)
        return jfr_number(chunk, record->at[JFR_ALLOCATION_SIZE]);
    return number;
}

static bool keep_sample(struct state *s, size_t index, const struct jfr_record *record) {
    const struct jfr_chunk *chunk = s->chunk;
    struct jfr_object event = chunk->events.at[index];
    struct event_type *type = &s->types.at[event.type];
    struct sample sample = {.event = index};
    sample.trace = jfr_constant(chunk, record->at[JFR_STACK_TRACE]);
    sample.lacks_trace = sample.trace == NO_ID && jfr_number(chunk, record->at[JFR_STACK_TRACE]);
    // Many types, such as those of the settings, have room for a stack and never fill it.
    if (sample.trace == NO_ID && !sample.lacks_trace && !type->measure->event)
        return true;

    sample.weight = weigh(chunk, record, type->measure->field);
    if (sample.weight < 0)
        return note_damage(s, event, "an event's size or duration is missing or negative");
    sample.time = jfr_time_ns(chunk, jfr_number(chunk, record->at[JFR_START_TIME]));
    struct jfr_value thread = record->at[JFR_SAMPLED_THREAD];
    if (!thread.field)
        thread = record->at[JFR_EVENT_THREAD];
    sample.thread = jfr_constant(chunk, thread);
    type->samples++;
    s->recording->damage.good++;
    return vec_push(&s->samples, sample);
}

static bool read_event(struct state *s, size_t index) {
    struct jfr_object event = s->chunk->events.at[index];
    if (event.type == NO_ID)
        return note_damage(s, event, "an event is of a type that its chunk does not describe");
    assert(event.type < s->types.len && s->types.at);
    bool has_stack = s->types.at[event.type].measure;
    if (!has_stack && event.type != s->setting_type && event.type != s->jvm_type)
        return true;

    struct jfr_record record;
    struct jfr_wire wire = jfr_wire_over(s->chunk, event.bytes);
    jfr_take_record(s->chunk, event.type, &wire, &record);
    if (!jfr_is_sound(&wire))
        return note_damage(s, event, "an event's fields do not fit its type");
    if (event.type == s->jvm_type)
        s->pid = jfr_number(s->chunk, record.at[JFR_PID]);
    if (event.type == s->setting_type)
        note_setting(s, &record);
    return !has_stack || keep_sample(s, index, &record);
}

// ---- Metrics ----

// Returns the type to take without --metric, or NO_ID if it is too early to say.
static uint32_t choose_default(const struct state *s) {
    // A program that is idle in this chunk may have execution samples in the next.
    bool awaits_execution = s->samples_execution && s->recording->has_more;
    if (awaits_execution && s->types.at[s->execution_type].measure)
        return s->execution_type;
    uint32_t best = NO_ID;
    for (uint32_t i = 0; i < s->types.len; i++) {
        if (!s->types.at[i].samples)
            continue;
        if (best == NO_ID || s->types.at[i].measure < s->types.at[best].measure)
            best = i;
    }
    return best;
}

static bool declare_metric(struct state *s, uint32_t index) {
    struct collector *c = s->recording->collector;
    struct event_type *type = &s->types.at[index];
    struct metric_spec spec = {.name = s->chunk->metadata.types.at[index].name,
                               .unit = str_of(type->measure->unit),
                               .is_sampled = true};
    if (type->measure->field == JFR_SAMPLES) {
        spec.is_sampled = false;
        spec.period = WEIGHT_ONE;
    }
    // --events would take every metric, but its output has only one unit.
    if (collector_needs_fields(c) && !str_eq(spec.name, buf_str(&s->recording->default_metric)))
        spec.role = METRIC_ON_REQUEST;
    type->metric = collector_metric(c, &spec);
    return type->metric != NO_ID;
}

static bool declare_default(struct state *s) {
    struct jfr_recording *recording = s->recording;
    uint32_t type = choose_default(s);
    if (type == NO_ID)
        return true;
    buf_set(&recording->default_metric, s->chunk->metadata.types.at[type].name);
    if (recording->default_metric.failed || !declare_metric(s, type))
        return false;
    // The first metric that is asked about becomes the collector's default.
    collector_uses(recording->collector, s->types.at[type].metric);
    return true;
}

static bool declare_metrics(struct state *s) {
    if (!s->recording->default_metric.len && !declare_default(s))
        return false;
    for (uint32_t i = 0; i < s->types.len; i++)
        if (s->types.at[i].samples && !declare_metric(s, i))
            return false;
    return true;
}

// ---- Adding the samples ----

static const struct event_type *type_of(const struct state *s, const struct sample *sample) {
    return &s->types.at[s->chunk->events.at[sample->event].type];
}

static int compare_samples(const void *left, const void *right) {
    const struct sample *a = left;
    const struct sample *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return COMPARE(a->event, b->event);
}

// Threads write their events in batches, so a chunk is not in the order of time.
static void order_samples(struct state *s) {
    struct collector *c = s->recording->collector;
    if (collector_needs_fields(c) || collector_grain(c) != GRAIN_SUMS)
        vec_sort(&s->samples, compare_samples);
    int64_t first = INT64_MAX;
    vec_each (sample, &s->samples)
        if (sample->time < first && collector_uses(c, type_of(s, sample)->metric))
            first = sample->time;
    if (first != INT64_MAX)
        collector_set_first_time(c, first);
}

static bool describe_sample(struct state *s, const struct sample *sample, struct event *event) {
    struct collector *c = s->recording->collector;
    if (s->pid > 0) {
        event->pid = s->pid;
        event->has |= HAS_PID;
    }
    s->frames.len = 0;
    if (!jfr_set_thread(&s->stacks, sample->thread, event))
        return false;
    if (!collector_push_thread(c, &s->frames, event))
        return false;
    if (!jfr_push_trace(&s->stacks, sample->trace, &s->frames))
        return false;
    event->stack = stack_of(&s->frames);
    if (sample->lacks_trace)
        s->recording->missing++;
    if (type_of(s, sample)->measure->field == JFR_SAMPLES && sample->weight > 1)
        s->recording->has_merged_samples = true;

    s->text.len = 0;
    if (collector_needs_fields(c))
        jfr_add_fields(&s->text, s->chunk, s->chunk->events.at[sample->event]);
    event->fields = buf_str(&s->text);
    return !s->text.failed;
}

// --time leaves first samples out, and --count does not weigh them.
static bool note_allocation(struct state *s, const struct sample *sample,
                            const struct event *event) {
    if (type_of(s, sample)->measure->field != JFR_WEIGHT || !(event->has & HAS_TID))
        return true;
    if (!collector_takes_all_weight(s->recording->collector))
        return true;
    return first_samples_note(&s->recording->allocations, event->tid, sample->time, sample->weight);
}

static bool add_sample(struct state *s, const struct sample *sample) {
    struct collector *c = s->recording->collector;
    uint32_t type = s->chunk->events.at[sample->event].type;
    uint32_t metric = s->types.at[type].metric;
    struct event event = {.name = s->chunk->metadata.types.at[type].name,
                          .has = HAS_TIME | HAS_WEIGHT,
                          .time = sample->time,
                          .weight = sample->weight * WEIGHT_ONE};
    if (collector_needs_stack(c, metric) && !describe_sample(s, sample, &event))
        return false;
    return note_allocation(s, sample, &event) && collector_add(c, metric, &event);
}

static bool add_all(struct state *s) {
    if (!find_types(s))
        return false;
    for (size_t i = 0; i < s->chunk->events.len; i++)
        if (!read_event(s, i))
            return false;
    if (!declare_metrics(s))
        return false;
    order_samples(s);
    vec_each (sample, &s->samples)
        if (!add_sample(s, sample))
            return false;
    return true;
}

bool jfr_add_samples(struct jfr_recording *recording, const struct jfr_chunk *chunk) {
    struct state s = {.recording = recording,
                      .chunk = chunk,
                      .stacks = {.chunk = chunk, .collector = recording->collector}};
    bool ok = add_all(&s);
    recording->missing += s.stacks.missing;
    jfr_stacks_free(&s.stacks);
    vec_free(&s.types);
    vec_free(&s.samples);
    vec_free(&s.frames);
    buf_free(&s.text);
    return ok;
}
