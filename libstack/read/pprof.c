// pprof's protobuf. Its tables may follow its samples, so the whole file is held in memory.
#include "base/room.h"
#include "read/pprof_tables.h"
#include "read/reader.h"

#define WRONG_VALUE_COUNT "a sample does not have one value for each sample type"

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT, VALUE_TYPE_FIELDS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_FIELDS };
enum { FIELDS_TO_SNIFF = 4, BYTES_TO_SNIFF = 64 };

struct sample_type {
    struct str name;
    uint32_t metric;
};

struct state {
    struct pprof file;
    VEC(struct sample_type) types;
    size_t chosen;
    VEC(uint64_t) locations, values; // of the current sample
    id_vec frames;
    struct buf fields;
};

static bool is_text_byte(char c) {
    return (uint8_t)c >= '\t';
}

// What Go writes with debug=1, which would pass for other formats.
static bool is_go_text(struct str head) {
    struct str line = str_trim(str_split(&head, '\n')), kind = str_word(&line);
    if (str_is(kind, "---"))
        return str_is(line, " contention:") || str_is(line, " mutex:");
    return str_all(kind, is_alpha) && str_eat(&line, " profile: ") &&
           (str_starts(line, "total ") || str_has(line, "] @ "));
}

// Bare protobuf has no magic: it has to start with the right kinds of field, and not be text.
static bool sniff(struct str head) {
    if (str_all(str_upto(head, BYTES_TO_SNIFF), is_text_byte))
        return is_go_text(head);
    struct wire_field field;
    int count = 0;
    for (; count < FIELDS_TO_SNIFF && wire_next(&head, &field); count++) {
        bool is_message = field.number <= PROFILE_STRING || field.number == 11;
        if (field.number >= PROFILE_FIELDS ||
            (field.number != 13 && field.type != (is_message ? WIRE_BYTES : WIRE_VARINT)))
            return false;
    }
    return count == FIELDS_TO_SNIFF || (count && (uint8_t)str_at(head, 0) >> 3 < PROFILE_FIELDS);
}

static struct str short_unit(struct str unit) {
    static const char *const names[][2] = {
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(unit, names[i][0]))
            return str_of(names[i][1]);
    return str_trim(str_split(&unit, '\n'));
}

static bool declare_types(struct state *s) {
    struct pprof *p = &s->file;
    struct str wanted = str_of(p->collector->options->metric), unit;
    if (!wanted.len && !pprof_string(p, p->bytes, p->scalars[PROFILE_DEFAULT_SAMPLE_TYPE], &wanted))
        return false;
    s->chosen = p->sample_types.len - 1;
    vec_each (message, &p->sample_types) {
        uint64_t fields[VALUE_TYPE_FIELDS];
        struct sample_type type;
        if (!wire_scalars(*message, fields, VALUE_TYPE_FIELDS))
            return pprof_damaged(p, *message, "a sample type is malformed");
        if (!pprof_string(p, *message, fields[VALUE_TYPE_NAME], &type.name) ||
            !pprof_string(p, *message, fields[VALUE_TYPE_UNIT], &unit))
            return false;
        if (wanted.len && str_eq(type.name, wanted))
            s->chosen = s->types.len;
        if ((type.metric = collector_metric(p->collector, type.name, short_unit(unit))) == NO_ID ||
            !vec_push(&s->types, type))
            return false;
    }
    return true;
}

static bool add_label(struct state *s, struct str message) {
    uint64_t label[LABEL_FIELDS];
    struct str key, text;
    if (!wire_scalars(message, label, LABEL_FIELDS))
        return pprof_damaged(&s->file, message, "a label is malformed");
    if (!pprof_string(&s->file, message, label[LABEL_KEY], &key) ||
        !pprof_string(&s->file, message, label[LABEL_TEXT], &text))
        return false;
    if (!s->file.collector->events)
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
        return diag_fail(s->file.collector->diag, "%s: " TOO_DEEP_TEXT,
                         s->file.collector->input_name);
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
    if (!parse_sample(s, message))
        return false;
    for (size_t i = 0; i < s->types.len; i++) {
        weight_t value = (int64_t)s->values.at[i] * WEIGHT_ONE;
        if (c->events)
            field_add_number(&s->fields, s->types.at[i].name, value);
        if (i != s->chosen && value)
            collector_tally(c, s->types.at[i].metric, value);
    }
    struct event event = {.name = s->types.at[s->chosen].name,
                          .has = HAS_WEIGHT,
                          .weight = (int64_t)s->values.at[s->chosen] * WEIGHT_ONE};
    if (!event.weight && !c->events)
        return true;
    if (!build_stack(s, message) || s->fields.failed)
        return false;
    event.stack = stack_of(&s->frames);
    event.fields = buf_str(&s->fields);
    return collector_add(c, s->types.at[s->chosen].metric, &event);
}

static bool add_samples(struct state *s) {
    struct str rest = s->file.bytes;
    for (struct wire_field field; wire_next(&rest, &field);)
        if (field.number == PROFILE_SAMPLE && field.type == WIRE_BYTES &&
            !add_sample(s, field.bytes))
            return false;
    s->file.collector->why_empty = "no sample has a value for this metric; --list shows the others";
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
    } while (input_more(in));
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
    if (collector->options->count)
        diag_warn(in->diag,
                  "%s: pprof merges equal samples, so --count counts too few; --list shows its own "
                  "counts",
                  in->name);
    if (!pprof_index(&s->file) || !declare_types(s) || !add_samples(s))
        return false;
    binary_set_report(&s->file.binaries, in->name, in->diag);
    return true;
}

static bool read_pprof(struct input *in, struct collector *collector) {
    struct state s = {
        .file = {.collector = collector, .binaries.search = &collector->options->search}};
    struct buf bytes = {0};
    bool ok = load(&s.file, in, &bytes) && read_loaded(&s, in);
    buf_free(&bytes);
    pprof_free(&s.file);
    vec_free(&s.types);
    vec_free(&s.locations);
    vec_free(&s.values);
    vec_free(&s.frames);
    buf_free(&s.fields);
    return ok;
}

const struct reader pprof_reader = {"pprof", sniff, read_pprof};
