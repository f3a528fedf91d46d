// speedscope's JSON, as py-spy, rbspy and dotnet-trace write it: a table of frames, and profiles
// that refer to it. The schema is https://www.speedscope.app/file-format-schema.json.
#include "read/reader.h"
#include "read/speedscope/state.h"

enum { FILE_SHARED, FILE_PROFILES, FILE_EXPORTER, FILE_KEYS };
static const char *const file_keys[FILE_KEYS] = {"shared", "profiles", "exporter"};

enum { FRAME_NAME, FRAME_FILE, FRAME_LINE, FRAME_KEYS };
static const char *const frame_keys[FRAME_KEYS] = {"name", "file", "line"};

static const char *const profile_keys[PROFILE_KEYS] = {
    "type", "name", "unit", "startValue", "endValue", "samples", "weights", "events",
};

static const struct {
    const char *name;
    enum measure measure;
    int places;
} units[] = {
    {"nanoseconds", MEASURE_TIME, 0},  {"microseconds", MEASURE_TIME, 3},
    {"milliseconds", MEASURE_TIME, 6}, {"seconds", MEASURE_TIME, 9},
    {"bytes", MEASURE_BYTES, 0},       {"none", MEASURE_COUNT, 0},
};

static const struct {
    const char *name;
    const char *unit;
} metrics[MEASURES] = {{"time", "ns"}, {"bytes", "bytes"}, {"samples", ""}};

static bool read_frames(struct speedscope *s) {
    struct json frames = json_inside_valid(json_get(s->doc->members[FILE_SHARED], "frames"), '[');
    if (frames.status)
        return json_refuse(s->doc, "this has no shared frames, so it is not speedscope's JSON");
    while (json_next(&frames)) {
        struct str members[FRAME_KEYS];
        if (!json_pick(&frames, frame_keys, FRAME_KEYS, members))
            return json_refuse(s->doc, "a shared frame is not an object; have the profiler write "
                                       "the file again");
        struct frame frame = {.function = json_text(members[FRAME_NAME], &s->name),
                              .file = json_text(members[FRAME_FILE], &s->file)};
        if (!str_to_u64(members[FRAME_LINE], &frame.line))
            frame.line = 0;
        if (s->name.failed || s->file.failed)
            return false;
        uint32_t id = collector_frame(s->doc->collector, &frame);
        if (id == NO_ID || !vec_push(&s->frames, id))
            return false;
    }
    return true;
}

// Works out a profile's type and unit from its members.
static bool classify(struct speedscope *s, struct scope_profile *profile) {
    struct str type = json_text(profile->members[PROFILE_TYPE], &s->name);
    profile->is_evented = str_is(type, "evented");
    if (!profile->is_evented && !str_is(type, "sampled"))
        return json_refuse(s->doc, "a profile's type is neither sampled nor evented; export it as "
                                   "folded stacks");
    struct str unit = json_text(profile->members[PROFILE_UNIT], &s->name);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is(unit, units[i].name)) {
            profile->measure = units[i].measure;
            profile->places = units[i].places;
            return true;
        }
    }
    return json_refuse(s->doc, "a profile's unit is unknown; it must be none, bytes, seconds, "
                               "milliseconds, microseconds or nanoseconds");
}

static bool find_profiles(struct speedscope *s) {
    struct json profiles = json_inside_valid(s->doc->members[FILE_PROFILES], '[');
    if (profiles.status)
        return json_refuse(s->doc, "this has no list of profiles, so it is not speedscope's JSON");
    while (json_next(&profiles)) {
        struct scope_profile profile = {0};
        if (!json_pick(&profiles, profile_keys, PROFILE_KEYS, profile.members))
            return json_refuse(s->doc, "a profile is not an object; have the profiler write the "
                                       "file again");
        if (!classify(s, &profile) || !vec_push(&s->profiles, profile))
            return false;
        s->profile_counts[profile.measure]++;
    }
    return true;
}

// Returns the raw time of a profile's first sample or event, or the empty string.
static struct str first_time_of(const struct scope_profile *profile) {
    if (!profile->is_evented)
        return profile->members[PROFILE_START];
    struct json events = json_inside_valid(profile->members[PROFILE_EVENTS], '[');
    struct str first;
    if (!json_element(&events, &first))
        return STR("");
    return json_get(first, "at");
}

static void set_first_time(struct speedscope *s) {
    weight_t earliest = WEIGHT_MAX;
    vec_each (profile, &s->profiles) {
        s->profile = profile;
        weight_t first;
        if (profile->measure == MEASURE_TIME && speedscope_value(s, first_time_of(profile), &first))
            earliest = MIN(earliest, first);
    }
    if (earliest != WEIGHT_MAX)
        collector_set_first_time(s->doc->collector, speedscope_time(earliest));
}

// Returns the decimal number that follows a word in a profile's name, or the empty string.
static struct str id_after(struct str name, const char *word) {
    struct str rest = str_from(name, str_find_last(name, word) + strlen(word));
    str_eat(&rest, "(");
    struct str digits = str_take(&rest, is_digit);
    if (is_word(str_at(rest, 0)))
        return STR("");
    return digits;
}

// Sets the ids and the root frame from the profile's name. py-spy writes `Process 7 Thread 8 "a"`,
// rbspy `rbspy profile - pid 7`, dotnet-trace `Thread (8)`, and stackexport `a (pid 7, tid 8)`.
static bool describe_owner(struct speedscope *s) {
    struct collector *c = s->doc->collector;
    struct str name = json_text(s->profile->members[PROFILE_NAME], &s->name);
    if (s->name.failed)
        return false;
    struct str tid = id_after(name, "Thread ");
    if (!tid.len)
        tid = id_after(name, "tid ");
    struct str pid = id_after(name, "Process ");
    if (!pid.len)
        pid = id_after(name, "pid ");
    if (str_to_i64(pid, &s->base.pid))
        s->base.has |= HAS_PID;
    if (str_to_i64(tid, &s->base.tid))
        s->base.has |= HAS_TID;

    // The stacks that stackexport writes start with their thread's name already.
    bool is_ours = str_starts(s->doc->members[FILE_EXPORTER], "\"stacktools@");
    if (s->profile_counts[s->profile->measure] > 1 && !is_ours) {
        s->base.comm = name;
        s->base.has |= HAS_COMM;
        return collector_push_owner(c, &s->stack, &(struct owner_frame){.name = name});
    }
    struct owner_frame process = {.id = pid, .is_process = true, .is_alone = true};
    struct owner_frame thread = {.id = tid, .is_alone = true};
    return collector_push_owner(c, &s->stack, &process) &&
           collector_push_owner(c, &s->stack, &thread);
}

static bool read_profile(struct speedscope *s, const struct scope_profile *profile) {
    struct metric_spec spec = {.name = str_of(metrics[profile->measure].name),
                               .unit = str_of(metrics[profile->measure].unit)};
    s->profile = profile;
    s->metric = collector_metric(s->doc->collector, &spec);
    s->base = (struct event){.name = spec.name, .has = HAS_WEIGHT};
    s->stack.len = 0;
    if (s->metric == NO_ID || !describe_owner(s))
        return false;
    if (profile->is_evented)
        return speedscope_read_events(s);
    return speedscope_read_samples(s);
}

// Warns where the options ask for what the file does not hold.
static void warn_of_gaps(const struct speedscope *s) {
    struct collector *c = s->doc->collector;
    bool is_py_spy = str_starts(s->doc->members[FILE_EXPORTER], "\"py-spy");
    if (is_py_spy && collector_grain(c) == GRAIN_STRETCHES)
        diag_warn(collector_diag(c),
                  "%s: py-spy stores no times, so each thread's samples follow one another without "
                  "its idle time; record with --idle or --format chrometrace",
                  collector_input_name(c));
    vec_each (profile, &s->profiles) {
        if (profile->is_evented) {
            collector_note_merged(c, "an evented profile");
            return;
        }
    }
}

static bool read_profiles(struct speedscope *s) {
    set_first_time(s);
    warn_of_gaps(s);
    vec_each (profile, &s->profiles) {
        if (!read_profile(s, profile))
            return false;
    }
    return !s->number.failed;
}

static bool read_document(struct json_document *doc) {
    struct speedscope s = {.doc = doc};
    bool ok = read_frames(&s) && find_profiles(&s) && read_profiles(&s);
    vec_free(&s.frames);
    vec_free(&s.open_counts);
    vec_free(&s.profiles);
    vec_free(&s.stack);
    buf_free(&s.number);
    buf_free(&s.name);
    buf_free(&s.file);
    return ok;
}

static bool read_speedscope(struct input *in, struct collector *collector) {
    static const struct json_format format = {file_keys, FILE_KEYS, read_document};
    return json_read_documents(in, collector, &format);
}

const struct reader speedscope_reader = {.read = read_speedscope};
