// pprof's gzipped protobuf. Samples with the same stack, place and labels are summed.
#include "model/metric.h"
#include "syntax/pprof_fields.h"
#include "write/export.h"
#include "write/wire.h"

enum { ONLY_MAPPING = 1 };

// These three are keys, and so have no padding.
struct function {
    uint32_t name, file; // strings
};
struct location {
    uint32_t function, line;
};
struct sum_key {
    uint32_t stack;  // in the log
    uint32_t leaf;   // a location
    uint32_t labels; // in label_sets
};

// Functions and locations are numbered from 0 here, and from 1 in the file.
struct tables {
    const struct export_job *job;
    struct buf *file; // the output's buffer
    bool failed;      // memory ran out, and some number is wrong
    int64_t factor;   // by which all weights are multiplied
    struct buf unit;  // of the weights after that

    struct intern strings, functions, locations;
    id_vec name_locations;    // by the id of a name
    struct intern label_sets; // each is the encoded labels of a sample
    struct intern sum_keys;
    VEC(int64_t) sums; // by key

    struct buf message, inner, scratch;
};

// Returns a key's number. A failure sticks, as it does in a buffer.
static uint32_t number_of(struct tables *t, struct intern *table, struct str key) {
    uint32_t id = intern_add(table, key);
    if (id == NO_ID)
        t->failed = true;
    return id;
}

static uint32_t string_of(struct tables *t, struct str text) {
    return number_of(t, &t->strings, text);
}

static uint32_t location_of(struct tables *t, const struct frame *frame) {
    struct function function;
    function.name = string_of(t, frame->function);
    function.file = string_of(t, frame->file);
    struct location location = {.line = (uint32_t)frame->line};
    location.function = number_of(t, &t->functions, STR_OBJECT(function));
    return number_of(t, &t->locations, STR_OBJECT(location));
}

// Times go into a finer unit, as far as there is one. Other units get the factor in their name.
static bool choose_unit(struct tables *t) {
    const struct export_job *job = t->job;
    struct weight_survey survey = export_survey(job);
    const struct time_unit *stated = export_time_unit(job);
    const struct time_unit *time = stated;
    while (time && stated->ns / time->ns < survey.scale && time_unit_finer(time))
        time = time_unit_finer(time);
    int64_t by_unit = time ? stated->ns / time->ns : 1;
    t->factor = MAX(by_unit, survey.scale);

    struct str unit = str_of(time ? time->long_name : job->profile->header.unit);
    if (!unit.len || str_is(unit, "samples"))
        unit = STR("count");
    buf_add(&t->unit, unit);
    if (t->factor != by_unit)
        buf_printf(&t->unit, "/%" PRId64, t->factor / by_unit);

    if (!survey_fits(&survey, t->factor, INT64_MAX))
        return diag_fail(job->diag,
                         "as whole numbers, the weights add up to more than pprof's limit of "
                         "2^63-1; make them smaller with stackweight --by, or use --to speedscope");
    if (t->factor == 1)
        return true;
    return diag_loss(job->diag,
                     "pprof holds only whole numbers, so the weights are multiplied by %" PRId64
                     ", and their unit is %s; --to speedscope keeps fractions",
                     t->factor, buf_cstr(&t->unit));
}

// Servers of profiles know CPU time as "cpu".
static struct str type_name(const struct export_job *job) {
    struct str event = buf_str(&job->log->event_name);
    struct str base = metric_base(event);
    bool is_time = export_time_unit(job) != NULL;
    if (is_time && (str_is(base, "cpu-clock") || str_is(base, "task-clock")))
        return STR("cpu");
    if (event.len)
        return event;
    if (is_time)
        return STR("time");
    struct str unit = str_of(job->profile->header.unit);
    return unit.len ? unit : STR("samples");
}

static void put_type(struct tables *t, uint64_t field) {
    wire_put_number(&t->message, VALUE_TYPE_NAME, string_of(t, type_name(t->job)));
    wire_put_number(&t->message, VALUE_TYPE_UNIT, string_of(t, buf_str(&t->unit)));
    wire_put_inner(t->file, field, &t->message);
}

// The time from the first sample to the last.
static uint64_t duration_of(const struct sample_log *log) {
    if (!sample_log_is_timed(log))
        return 0;
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    vec_each (sample, &log->samples) {
        first = MIN(first, sample->time);
        last = MAX(last, sample->time);
    }
    return MIN((uint64_t)last - (uint64_t)first, (uint64_t)INT64_MAX);
}

static void put_head(struct tables *t) {
    string_of(t, STR("")); // The first string must be the empty one.
    put_type(t, PROFILE_SAMPLE_TYPE);
    put_type(t, PROFILE_PERIOD_TYPE);
    weight_t period = t->job->profile->header.period.after * t->factor / WEIGHT_ONE;
    if (period <= INT64_MAX)
        wire_put_number(t->file, PROFILE_PERIOD, (uint64_t)period);
    wire_put_number(t->file, PROFILE_DURATION, duration_of(t->job->log));

    // This keeps pprof from looking for a binary.
    wire_put_number(&t->message, MAPPING_ID, ONLY_MAPPING);
    wire_put_number(&t->message, MAPPING_HAS_FUNCTIONS, true);
    wire_put_inner(t->file, PROFILE_MAPPING, &t->message);
}

static void put_number_label(struct tables *t, struct str key, int64_t number) {
    wire_put_number(&t->inner, LABEL_KEY, string_of(t, key));
    wire_put_number(&t->inner, LABEL_NUMBER, (uint64_t)number);
    // pprof drops a 0 that has no unit. The key is the unit that it would assume.
    if (str_is(key, "duration"))
        wire_put_number(&t->inner, LABEL_UNIT, string_of(t, STR("nanoseconds")));
    else if (!number)
        wire_put_number(&t->inner, LABEL_UNIT, string_of(t, key));
    wire_put_inner(&t->message, SAMPLE_LABEL, &t->inner);
}

// pprof has no empty labels.
static void put_text_label(struct tables *t, struct str key, struct str text) {
    if (!text.len)
        return;
    wire_put_number(&t->inner, LABEL_KEY, string_of(t, key));
    wire_put_number(&t->inner, LABEL_TEXT, string_of(t, text));
    wire_put_inner(&t->message, SAMPLE_LABEL, &t->inner);
}

static bool is_location_field(struct str key) {
    static const char *const keys[] = {"at_object", "at_build_id", "at_offset", "at_file",
                                       "at_line"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (str_is(key, keys[i]))
            return true;
    return false;
}

static void put_field_labels(struct tables *t, struct str fields) {
    struct field field;
    while (field_next(&fields, &field) == FIELD_FOUND) {
        if (is_location_field(field.key))
            continue;
        struct str text = field_text(&field, &t->scratch);
        bool is_padded = text.len > 1 && str_starts(text, "0");
        int64_t number;
        if (!is_padded && str_to_i64(text, &number))
            put_number_label(t, field.key, number);
        else
            put_text_label(t, field.key, text);
    }
}

static uint32_t labels_of(struct tables *t, size_t index) {
    const struct sample_log *log = t->job->log;
    const struct sample_thread *thread = &log->threads.at[log->samples.at[index].thread];
    if (thread->has & HAS_PID)
        put_number_label(t, STR("pid"), thread->pid);
    if (thread->has & HAS_TID)
        put_number_label(t, STR("tid"), thread->tid);
    uint32_t comm = log->sample_comms.at[index];
    if (comm != NO_ID)
        put_text_label(t, STR("comm"), intern_key(&log->comms, comm));
    put_field_labels(t, intern_key(&log->field_texts, log->sample_fields.at[index]));
    uint32_t id = number_of(t, &t->label_sets, buf_str(&t->message));
    t->message.len = 0;
    return id;
}

static uint32_t leaf_of(struct tables *t, size_t index) {
    const struct sample_log *log = t->job->log;
    uint32_t name = stack_leaf(sample_log_stack(log, &log->samples.at[index]));
    struct sample_place place = log->sample_places.at[index];
    if (!place.line)
        return t->name_locations.at[name];
    struct frame frame = frame_of_name(profile_name(t->job->profile, name));
    frame.file = intern_key(&log->files, place.file);
    frame.line = place.line;
    return location_of(t, &frame);
}

static bool sum_samples(struct tables *t) {
    vec_each (name, &t->job->profile->names.keys) {
        struct frame frame = frame_of_name(*name);
        uint32_t location = location_of(t, &frame);
        if (!vec_push(&t->name_locations, location))
            return false;
    }
    const struct sample_log *log = t->job->log;
    for (size_t i = 0; i < log->samples.len; i++) {
        const struct sample *sample = &log->samples.at[i];
        struct sum_key key = {.stack = sample->stack};
        key.leaf = leaf_of(t, i);
        key.labels = labels_of(t, i);
        uint32_t id = number_of(t, &t->sum_keys, STR_OBJECT(key));
        if (t->failed || !vec_extend(&t->sums, (size_t)id + 1))
            return false;
        t->sums.at[id] += (int64_t)(export_weight(t->job, sample) * t->factor / WEIGHT_ONE);
    }
    return !t->scratch.failed;
}

static bool write_samples(struct tables *t) {
    for (size_t id = 0; id < t->sums.len; id++) {
        const struct sum_key *key = (const void *)intern_key(&t->sum_keys, id).ptr;
        struct stack stack = sample_log_stack(t->job->log, &(struct sample){.stack = key->stack});
        wire_put_varint(&t->inner, key->leaf + 1);
        for (size_t depth = stack.depth - 1; depth > 0; depth--)
            wire_put_varint(&t->inner, t->name_locations.at[stack.frames[depth - 1]] + 1);
        wire_put_inner(&t->message, SAMPLE_LOCATIONS, &t->inner);
        wire_put_varint(&t->inner, (uint64_t)t->sums.at[id]);
        wire_put_inner(&t->message, SAMPLE_VALUES, &t->inner);
        buf_add(&t->message, intern_key(&t->label_sets, key->labels));
        wire_put_inner(t->file, PROFILE_SAMPLE, &t->message);
        if (!output_spill(t->job->out))
            return false;
    }
    return true;
}

static void put_tables(struct tables *t) {
    for (size_t id = 0; id < intern_count(&t->locations); id++) {
        const struct location *location = (const void *)intern_key(&t->locations, id).ptr;
        wire_put_number(&t->message, LOCATION_ID, id + 1);
        wire_put_number(&t->message, LOCATION_MAPPING, ONLY_MAPPING);
        wire_put_number(&t->inner, LINE_FUNCTION, location->function + 1);
        wire_put_number(&t->inner, LINE_NUMBER, location->line);
        wire_put_inner(&t->message, LOCATION_LINE, &t->inner);
        wire_put_inner(t->file, PROFILE_LOCATION, &t->message);
    }
    // Without a system name, pprof takes a name as final and does not shorten it.
    for (size_t id = 0; id < intern_count(&t->functions); id++) {
        const struct function *function = (const void *)intern_key(&t->functions, id).ptr;
        wire_put_number(&t->message, FUNCTION_ID, id + 1);
        wire_put_number(&t->message, FUNCTION_NAME, function->name);
        wire_put_number(&t->message, FUNCTION_FILE, function->file);
        wire_put_inner(t->file, PROFILE_FUNCTION, &t->message);
    }
    vec_each (text, &t->strings.keys)
        wire_put_bytes(t->file, PROFILE_STRING, *text);
}

static bool write_profile(struct tables *t) {
    if (!choose_unit(t) || t->unit.failed)
        return false;
    if (!output_compress(t->job->out, COMPRESSION_GZIP))
        return false;
    put_head(t);
    if (!sum_samples(t) || !write_samples(t))
        return false;
    put_tables(t);
    return true;
}

static bool write_pprof(const struct export_job *job) {
    struct tables t = {.job = job, .file = &job->out->buf};
    bool ok = write_profile(&t);
    buf_free(&t.unit);
    intern_free(&t.strings);
    intern_free(&t.functions);
    intern_free(&t.locations);
    vec_free(&t.name_locations);
    intern_free(&t.label_sets);
    intern_free(&t.sum_keys);
    vec_free(&t.sums);
    buf_free(&t.message);
    buf_free(&t.inner);
    buf_free(&t.scratch);
    return ok;
}

const struct writer pprof_writer = {
    .name = "pprof",
    .is_binary = true,
    .needs_places = true,
    .needs_fields = true,
    .write = write_pprof,
};
