// pprof's protobuf. Its tables may follow its samples, so the whole file is held in memory.
#include "read/pprof_sniff.h"
#include "read/pprof_stacks.h"
#include "read/reader.h"
#include "syntax/pprof_fields.h"

#define WRONG_VALUE_COUNT "a sample does not have one value for each sample type"

struct state {
    struct pprof file;
    struct pprof_stacks stacks;
    id_vec types;          // the metric of each sample type
    struct metric_set set; // the same, for the collector

    // The current sample.
    VEC(weight_t) weights;
    VEC(uint64_t) locations;
    id_vec frames;
    struct buf fields;
};

// What Go writes with debug=1, which would pass for other formats.
static bool is_go_text(struct str head) {
    struct str line = str_trim(str_split(&head, '\n'));
    struct str kind = str_word(&line);
    if (str_is(kind, "---"))
        return str_is(line, " contention:") || str_is(line, " mutex:");
    if (!str_all(kind, is_alpha) || !str_eat(&line, " profile: "))
        return false;
    return str_starts(line, "total ") || str_has(line, "] @ ");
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
    return true;
}

static bool add_label(struct state *s, struct str message) {
    uint64_t label[LABEL_FIELDS];
    struct str key;
    struct str text;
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

static bool add_value(struct state *s, struct str message, uint64_t value) {
    if (s->weights.len == s->types.len)
        return pprof_damaged(&s->file, message, WRONG_VALUE_COUNT);
    return vec_push(&s->weights, (int64_t)value * WEIGHT_ONE);
}

static bool add_location(struct state *s, uint64_t id) {
    const struct collector *c = s->file.collector;
    if (s->locations.len == MAX_DEPTH)
        return diag_fail(collector_diag(c), "%s: " TOO_DEEP_TEXT, collector_input_name(c));
    return vec_push(&s->locations, id);
}

// A field of values or of locations holds one number, or many that are packed.
static bool add_numbers(struct state *s, struct str message, struct wire_field field) {
    uint64_t number;
    while (wire_varint(&field.bytes, &number)) {
        if (field.number == SAMPLE_VALUES) {
            if (!add_value(s, message, number))
                return false;
        } else if (!add_location(s, number)) {
            return false;
        }
    }
    if (field.bytes.len)
        return pprof_damaged(&s->file, message, "a sample is malformed");
    return true;
}

static bool parse_sample(struct state *s, struct str message) {
    s->locations.len = 0;
    s->weights.len = 0;
    s->fields.len = 0;
    struct str rest = message;
    struct wire_field field;
    while (wire_next(&rest, &field)) {
        if (field.number == SAMPLE_LABEL && !add_label(s, field.bytes))
            return false;
        if (field.number <= SAMPLE_VALUES && !add_numbers(s, message, field))
            return false;
    }
    if (rest.len)
        return pprof_damaged(&s->file, message, "a sample is malformed");
    if (s->weights.len != s->types.len)
        return pprof_damaged(&s->file, message, WRONG_VALUE_COUNT);
    return !s->fields.failed;
}

static bool add_sample(struct state *s, struct str message) {
    struct collector *c = s->file.collector;
    if (!parse_sample(s, message))
        return false;
    s->frames.len = 0;
    if (collector_values_need_stack(c, &s->set, s->weights.at)) {
        if (!pprof_stacks_build(&s->stacks, message, s->locations.at, s->locations.len, &s->frames))
            return false;
    }
    struct event event = {.stack = stack_of(&s->frames), .fields = buf_str(&s->fields)};
    return collector_add_values(c, &s->set, s->weights.at, &event);
}

static bool add_samples(struct state *s) {
    struct str rest = s->file.bytes;
    struct wire_field field;
    while (wire_next(&rest, &field)) {
        bool is_sample = field.number == PROFILE_SAMPLE && field.type == WIRE_BYTES;
        if (is_sample && !add_sample(s, field.bytes))
            return false;
    }
    collector_explain_empty(s->file.collector,
                            "no sample has a value for this metric; --list shows the others");
    return true;
}

// Reads the whole input, but no further than the limit.
static bool load(struct pprof *p, struct input *in, struct buf *bytes) {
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
    if (!pprof_index(&s->file))
        return false;
    if (!pprof_stacks_init(&s->stacks, &s->file))
        return false;
    if (!declare_types(s) || !add_samples(s))
        return false;
    binary_set_report(&s->stacks.binaries, PROFILER_OTHER, in->name, in->diag);
    return true;
}

static bool read_pprof(struct input *in, struct collector *collector) {
    struct state s = {0};
    pprof_init(&s.file, collector);
    struct buf bytes = {0};
    bool ok = load(&s.file, in, &bytes) && read_loaded(&s, in);
    buf_free(&bytes);
    pprof_free(&s.file);
    vec_free(&s.types);
    vec_free(&s.weights);
    vec_free(&s.locations);
    pprof_stacks_free(&s.stacks);
    vec_free(&s.frames);
    buf_free(&s.fields);
    return ok;
}

const struct reader pprof_reader = {.read = read_pprof, .sniff = pprof_sniff};
