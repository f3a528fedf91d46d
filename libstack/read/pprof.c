// pprof's protobuf. Its tables may follow its samples, so the whole file is held in memory.
#include "base/room.h"
#include "read/pprof_sniff.h"
#include "read/pprof_tables.h"
#include "read/reader.h"

#define WRONG_VALUE_COUNT "a sample does not have one value for each sample type"

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT, VALUE_TYPE_FIELDS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_FIELDS };

struct state {
    struct pprof file;
    id_vec types;                    // the metric of each sample type
    struct metric_set set;           // the same, for the collector
    VEC(weight_t) weights;           // the current sample's values
    VEC(uint64_t) locations, values; // of the current sample
    id_vec frames;
    struct buf fields;
};

// What Go writes with debug=1, which would pass for other formats.
static bool is_go_text(struct str head) {
    struct str line = str_trim(str_split(&head, '\n')), kind = str_word(&line);
    if (str_is(kind, "---"))
        return str_is(line, " contention:") || str_is(line, " mutex:");
    return str_all(kind, is_alpha) && str_eat(&line, " profile: ") &&
           (str_starts(line, "total ") || str_has(line, "] @ "));
}

static struct str short_unit(struct str unit) {
    static const char *const names[][2] = {
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(unit, names[i][0]))
            return str_of(names[i][1]);
    return str_trim(str_split(&unit, '\n'));
}

// Sets the name and unit of a sample type.
static bool parse_value_type(struct pprof *p, struct str message, struct metric_spec *type) {
    uint64_t fields[VALUE_TYPE_FIELDS];
    if (!wire_scalars(message, fields, VALUE_TYPE_FIELDS))
        return pprof_damaged(p, message, "a sample type is malformed");
    if (!pprof_string(p, message, fields[VALUE_TYPE_NAME], &type->name) ||
        !pprof_string(p, message, fields[VALUE_TYPE_UNIT], &type->unit))
        return false;
    type->unit = short_unit(type->unit);
    return true;
}

// A CPU profile counts its samples, and weighs each by the period. A heap profile's are scaled in
// a way that the file does not state.
static weight_t period_of(const struct pprof *p, const struct metric_spec *type) {
    if (str_is(type->name, "samples") && str_is(type->unit, "count"))
        return WEIGHT_ONE;
    int64_t period = (int64_t)p->scalars[PROFILE_PERIOD];
    if (str_is(type->name, "cpu") && str_is(type->unit, "ns") && period > 0)
        return period * WEIGHT_ONE;
    return 0;
}

static bool declare_types(struct state *s) {
    struct pprof *p = &s->file;
    struct str preferred;
    if (!pprof_string(p, p->bytes, p->scalars[PROFILE_DEFAULT_SAMPLE_TYPE], &preferred))
        return false;
    s->set.preferred = p->sample_types.len - 1;
    vec_each (message, &p->sample_types) {
        struct metric_spec type = {0};
        if (!parse_value_type(p, *message, &type))
            return false;
        type.period = period_of(p, &type);
        if (preferred.len && str_eq(type.name, preferred))
            s->set.preferred = s->types.len;
        uint32_t metric = collector_metric(p->collector, &type);
        if (metric == NO_ID || !vec_push(&s->types, metric))
            return false;
    }
    s->set.metrics = s->types.at;
    s->set.count = s->types.len;
    return vec_extend(&s->weights, s->types.len);
}

static bool add_label(struct state *s, struct str message) {
    uint64_t label[LABEL_FIELDS];
    struct str key, text;
    if (!wire_scalars(message, label, LABEL_FIELDS))
        return pprof_damaged(&s->file, message, "a label is malformed");
    if (!pprof_string(&s->file, message, label[LABEL_KEY], &key) ||
        !pprof_string(&s->file, message, label[LABEL_TEXT], &text))
        return false;
    if (!collector_needs_fields(s->file.collector))
        return true;
    if (text.len)
        field_add(&s->fields, key, text);
    else
        field_add_number(&s->fields, key, (int64_t)label[LABEL_NUMBER] * WEIGHT_ONE);
    return true;
}

static bool add_number(struct state *s, struct str message, uint64_t field, uint64_t number) {
    if (field == SAMPLE_VALUES) {
        if (s->values.len == s->types.len)
            return pprof_damaged(&s->file, message, WRONG_VALUE_COUNT);
        return vec_push(&s->values, number);
    }
    if (s->locations.len == MAX_DEPTH)
        return diag_fail(collector_diag(s->file.collector), "%s: " TOO_DEEP_TEXT,
                         collector_input_name(s->file.collector));
    return vec_push(&s->locations, number);
}

static bool parse_sample(struct state *s, struct str message) {
    s->locations.len = s->values.len = s->fields.len = 0;
    struct str rest = message;
    for (struct wire_field field; wire_next(&rest, &field);) {
        if (field.number == SAMPLE_LABEL && !add_label(s, field.bytes))
            return false;
        if (field.number > SAMPLE_VALUES)
            continue;
        for (uint64_t number; wire_varint(&field.bytes, &number);)
            if (!add_number(s, message, field.number, number))
                return false;
        if (field.bytes.len)
            return pprof_damaged(&s->file, message, "a sample is malformed");
    }
    if (rest.len)
        return pprof_damaged(&s->file, message, "a sample is malformed");
    return s->values.len == s->types.len || pprof_damaged(&s->file, message, WRONG_VALUE_COUNT);
}

// As in pprof, drop_frames cuts only after a frame that it does not match.
static bool build_stack(struct state *s, struct str message) {
    struct pprof *p = &s->file;
    bool seen_kept = false;
    s->frames.len = 0;
    for (size_t i = s->locations.len; i-- && s->frames.len <= MAX_DEPTH;) {
        struct pprof_frames frames;
        if (!pprof_location(p, message, s->locations.at[i], &frames))
            return false;
        for (size_t at = frames.first; at < frames.first + frames.count; at++) {
            if (p->prunes.at[at] && seen_kept)
                return true;
            seen_kept |= !p->prunes.at[at];
            if (!vec_push(&s->frames, p->names.at[at]))
                return false;
        }
    }
    return true;
}

static bool add_sample(struct state *s, struct str message) {
    struct collector *c = s->file.collector;
    if (!parse_sample(s, message) || s->fields.failed)
        return false;
    for (size_t i = 0; i < s->types.len; i++)
        s->weights.at[i] = (int64_t)s->values.at[i] * WEIGHT_ONE;
    s->frames.len = 0;
    if (collector_values_need_stack(c, &s->set, s->weights.at) && !build_stack(s, message))
        return false;
    struct event event = {.stack = stack_of(&s->frames), .fields = buf_str(&s->fields)};
    return collector_add_values(c, &s->set, s->weights.at, &event);
}

static bool add_samples(struct state *s) {
    struct str rest = s->file.bytes;
    for (struct wire_field field; wire_next(&rest, &field);)
        if (field.number == PROFILE_SAMPLE && field.type == WIRE_BYTES &&
            !add_sample(s, field.bytes))
            return false;
    collector_explain_empty(s->file.collector,
                            "no sample has a value for this metric; --list shows the others");
    return true;
}

// Reads the whole input, but no further than the limit.
static bool load(struct pprof *p, struct input *in, struct buf *bytes) {
    p->largest = room_for_input();
    if (in->file_size > p->largest)
        return pprof_too_large(p);
    do {
        struct str more = input_buffered(in);
        if (bytes->len + more.len > p->largest)
            return pprof_too_large(p);
        buf_add(bytes, more);
        if (bytes->failed)
            return false;
        input_consume(in, more.len);
    } while (input_more(in) == READ_DATA);
    p->bytes = buf_str(bytes);
    return !in->failed;
}

static bool read_loaded(struct state *s, struct input *in) {
    struct collector *collector = s->file.collector;
    if (is_go_text(s->file.bytes))
        return diag_fail(in->diag,
                         "%s: this is the text form of a Go profile; fetch it with debug=0, or "
                         "convert it with go tool pprof -proto",
                         in->name);
    collector_note_merged(collector, "pprof");
    if (!pprof_index(&s->file) || !declare_types(s) || !add_samples(s))
        return false;
    binary_set_report(&s->file.binaries, in->name, in->diag);
    return true;
}

static bool read_pprof(struct input *in, struct collector *collector) {
    struct state s = {
        .file = {.collector = collector, .binaries.search = &collector_reading(collector)->search}};
    struct buf bytes = {0};
    bool ok = load(&s.file, in, &bytes) && read_loaded(&s, in);
    buf_free(&bytes);
    pprof_free(&s.file);
    vec_free(&s.types);
    vec_free(&s.weights);
    vec_free(&s.locations);
    vec_free(&s.values);
    vec_free(&s.frames);
    buf_free(&s.fields);
    return ok;
}

const struct reader pprof_reader = {.read = read_pprof, .sniff = pprof_sniff};
