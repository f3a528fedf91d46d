#include "read/pprof_tables.h"

#include "collect/native.h"
#include "symbol/tidy.h"

enum { MAPPING_START = 2, MAPPING_OFFSET = 4, MAPPING_FILE, MAPPING_BUILD_ID, MAPPING_FIELDS };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_FIELDS };
enum { LINE_FUNCTION = 1, LINE_NUMBER, LINE_FIELDS };
enum { FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_FIELDS };

bool pprof_damaged(const struct pprof *p, struct str where, const char *fault) {
    return diag_fail(collector_diag(p->collector),
                     "%s: byte %zu: the pprof file is damaged: %s; copy or record it again",
                     collector_input_name(p->collector), (size_t)(where.ptr - p->bytes.ptr), fault);
}

bool pprof_too_large(const struct pprof *p) {
    return diag_fail(collector_diag(p->collector),
                     "%s: the pprof file is larger than the limit of 2 GiB, or of an eighth of the "
                     "memory allowed (ulimit -v); record for a shorter time",
                     collector_input_name(p->collector));
}

bool pprof_string(const struct pprof *p, struct str where, uint64_t index, struct str *text) {
    *text = index < p->strings.len ? p->strings.at[index] : STR("");
    return index < p->strings.len || pprof_damaged(p, where, "a string's index is out of range");
}

static bool read_scalars(const struct pprof *p, struct str message, uint64_t *values,
                         size_t count) {
    return wire_scalars(message, values, count) ||
           pprof_damaged(p, message, "a message is malformed");
}

static bool table_add(const struct pprof *p, struct pprof_table *table, struct str message) {
    uint64_t fields[2];
    if (!read_scalars(p, message, fields, COUNT_OF(fields)))
        return false;
    uint32_t index = intern_add(&table->ids, STR_OBJECT(fields[1]));
    if (index < table->messages.len)
        return pprof_damaged(p, message, "an id is used twice");
    return index != NO_ID && vec_push(&table->messages, message);
}

// Reads the scalars of the message with this id.
static bool table_read(const struct pprof *p, const struct pprof_table *table, struct str where,
                       uint64_t id, uint64_t *values, size_t count) {
    uint32_t index = intern_find(&table->ids, STR_OBJECT(id));
    if (index == NO_ID)
        return pprof_damaged(p, where, "the id of a function or mapping is out of range");
    return read_scalars(p, table->messages.at[index], values, count);
}

static bool index_field(struct pprof *p, const struct wire_field *field) {
    if (field->type == WIRE_VARINT && field->number < PROFILE_FIELDS)
        p->scalars[field->number] = field->value;
    if (field->type != WIRE_BYTES)
        return true;
    switch (field->number) {
    case PROFILE_SAMPLE_TYPE:
        return vec_push(&p->sample_types, field->bytes);
    case PROFILE_STRING:
        return vec_push(&p->strings, field->bytes);
    case PROFILE_MAPPING:
        return table_add(p, &p->mappings, field->bytes);
    case PROFILE_LOCATION:
        return table_add(p, &p->locations, field->bytes);
    case PROFILE_FUNCTION:
        return table_add(p, &p->functions, field->bytes);
    default:
        return true;
    }
}

static bool compile_whole_name_pattern(struct pprof *p, int field, struct pattern **pattern) {
    struct str text;
    struct pattern_fault fault;
    if (!pprof_string(p, p->bytes, p->scalars[field], &text))
        return false;
    if (!text.len)
        return true;
    p->scratch.len = 0;
    buf_printf(&p->scratch, "^(?:%.*s)$", STR_ARG(text));
    *pattern = pattern_compile(buf_str(&p->scratch), false, &fault);
    return *pattern || pprof_damaged(p, text, "drop_frames or keep_frames is not a pattern");
}

// Go writes its strings last, so a file that is cut among them may lack only some that are unused.
static bool check_strings(const struct pprof *p, const struct pprof_table *table,
                          size_t first_field, size_t field_count) {
    vec_each (message, &table->messages) {
        uint64_t fields[MAPPING_FIELDS];
        struct str text;
        if (!read_scalars(p, *message, fields, field_count))
            return false;
        for (size_t i = first_field; i < field_count; i++)
            if (!pprof_string(p, *message, fields[i], &text))
                return false;
    }
    return true;
}

// An entry of two bytes in the file takes many more in memory.
static size_t size_of_tables(const struct pprof *p) {
    enum { BYTES_PER_MESSAGE = 64 };
    size_t messages = p->sample_types.len + p->mappings.messages.len + p->locations.messages.len +
                      p->functions.messages.len;
    return p->strings.len * sizeof(struct str) + messages * BYTES_PER_MESSAGE;
}

bool pprof_index(struct pprof *p) {
    struct str rest = p->bytes;
    for (struct wire_field field; wire_next(&rest, &field);) {
        if (!index_field(p, &field))
            return false;
        if (size_of_tables(p) > p->largest)
            return pprof_too_large(p);
    }
    if (rest.len)
        return pprof_damaged(p, rest, "it is truncated, or is not protobuf");
    if (!p->strings.len || !p->sample_types.len)
        return pprof_damaged(p, rest, "it is truncated before its strings or sample types");
    return check_strings(p, &p->mappings, MAPPING_FILE, MAPPING_FIELDS) &&
           check_strings(p, &p->functions, FUNCTION_NAME, FUNCTION_FIELDS) &&
           vec_extend(&p->frames, p->locations.messages.len) &&
           compile_whole_name_pattern(p, PROFILE_DROP_FRAMES, &p->drop) &&
           compile_whole_name_pattern(p, PROFILE_KEEP_FRAMES, &p->keep);
}

static bool check_prune(struct pprof *p, struct str name, bool *prunes) {
    bool kept = false;
    *prunes = false;
    if (p->drop && !pattern_match(p->drop, name, prunes, collector_diag(p->collector)))
        return false;
    if (*prunes && p->keep && !pattern_match(p->keep, name, &kept, collector_diag(p->collector)))
        return false;
    *prunes &= !kept;
    return true;
}

static bool add_line(struct pprof *p, struct str message, bool is_inlined) {
    uint64_t line[LINE_FIELDS], function[FUNCTION_FIELDS];
    struct str name, file;
    bool prunes;
    if (!read_scalars(p, message, line, LINE_FIELDS))
        return false;
    if (!line[LINE_FUNCTION])
        return true;
    if (!table_read(p, &p->functions, message, line[LINE_FUNCTION], function, FUNCTION_FIELDS) ||
        !pprof_string(p, message,
                      function[function[FUNCTION_NAME] ? FUNCTION_NAME : FUNCTION_SYSTEM_NAME],
                      &name) ||
        !pprof_string(p, message, function[FUNCTION_FILE], &file))
        return false;
    if (!name.len)
        return true;
    p->scratch.len = 0;
    symbol_tidy(&p->scratch, name);
    if (!check_prune(p, buf_str(&p->scratch), &prunes))
        return false;
    struct frame frame = {
        .function = buf_str(&p->scratch), .file = file, .line = line[LINE_NUMBER]};
    if (is_inlined)
        frame.flags = FRAME_IS_INLINED;
    size_t known = p->names.len;
    if (p->scratch.failed || !collector_push(p->collector, &p->names, &frame))
        return false;
    return p->names.len == known || vec_push(&p->prunes, prunes);
}

static struct build_id parse_build_id(struct str digits) {
    struct build_id id = {0};
    for (; id.size < LONGEST_BUILD_ID && digits.len >= 2 && str_all(digits, is_hex);
         digits = str_from(digits, 2))
        id.bytes[id.size++] = (uint8_t)str_take_hex(&(struct str){digits.ptr, 2});
    return id;
}

// Adds nothing if the binary is not at hand. The first mapping is the program's.
static bool add_from_binary(struct pprof *p, struct str message, uint64_t mapping_id,
                            const uint64_t *mapping, uint64_t address) {
    const struct reading_options *o = collector_reading(p->collector);
    struct str path, digits;
    if (!pprof_string(p, message, mapping[MAPPING_FILE], &path) ||
        !pprof_string(p, message, mapping[MAPPING_BUILD_ID], &digits))
        return false;
    bool named =
        o->binary && (!mapping_id || !intern_find(&p->mappings.ids, STR_OBJECT(mapping_id)) ||
                      str_eq(str_basename(path), str_basename(str_of(o->binary))));
    if (!named && !str_starts(path, "/"))
        return true;
    struct binary *binary =
        binary_set_add(&p->binaries, named ? str_of(o->binary) : path,
                       (struct binary_identity){.build_id = parse_build_id(digits)});
    if (!binary || !binary_open(binary))
        return false;
    if (named && binary->located)
        return diag_fail(collector_diag(p->collector), "%s: %s", o->binary,
                         binary->located == LOCATE_MISSING
                             ? "cannot open as an ELF file; check --binary"
                             : "this is not the build that was profiled; its build-id differs");
    if (mapping_id &&
        !binary_address(binary, address - mapping[MAPPING_START] + mapping[MAPPING_OFFSET],
                        &address))
        return true;
    return binary_describe(binary, address,
                           (struct detail){collector_needs_inlines(p->collector, true),
                                           collector_needs_lines(p->collector)},
                           &p->sources) &&
           (!p->sources.len ||
            native_push_sources(p->collector, (struct native_frame){.object = path}, p->sources.at,
                                p->sources.len, &p->names));
}

static bool add_address(struct pprof *p, struct str message) {
    uint64_t location[LOCATION_FIELDS], mapping[MAPPING_FIELDS] = {0};
    struct str file;
    if (!read_scalars(p, message, location, LOCATION_FIELDS) ||
        (location[LOCATION_MAPPING] &&
         !table_read(p, &p->mappings, message, location[LOCATION_MAPPING], mapping,
                     MAPPING_FIELDS)) ||
        !pprof_string(p, message, mapping[MAPPING_FILE], &file))
        return false;
    size_t known = p->names.len;
    if (!add_from_binary(p, message, location[LOCATION_MAPPING], mapping,
                         location[LOCATION_ADDRESS]))
        return false;
    if (p->names.len > known)
        return true;
    uint64_t offset = location[LOCATION_ADDRESS] - mapping[MAPPING_START] + mapping[MAPPING_OFFSET];
    p->scratch.len = 0;
    if (file.len)
        buf_printf(&p->scratch, "%.*s+", STR_ARG(str_basename(file)));
    buf_printf(&p->scratch, "0x%" PRIx64, file.len ? offset : location[LOCATION_ADDRESS]);
    return !p->scratch.failed &&
           collector_push_function(p->collector, &p->names, buf_str(&p->scratch));
}

// The file lists inlined lines innermost first.
static bool resolve_location(struct pprof *p, struct str message, struct pprof_frames *frames) {
    VEC(struct str) lines = {0};
    size_t first = p->names.len;
    bool ok = true;
    struct str rest = message;
    for (struct wire_field field; ok && wire_next(&rest, &field);)
        if (field.number == LOCATION_LINE && field.type == WIRE_BYTES)
            ok = vec_push(&lines, field.bytes);
    while (ok && lines.len)
        ok = add_line(p, lines.at[--lines.len], p->names.len > first);
    vec_free(&lines);
    ok = ok && (p->names.len > first || add_address(p, message)) &&
         vec_extend(&p->prunes, p->names.len);
    *frames = (struct pprof_frames){true, (uint32_t)first, (uint32_t)(p->names.len - first)};
    return ok;
}

bool pprof_location(struct pprof *p, struct str where, uint64_t id, struct pprof_frames *frames) {
    uint32_t index = intern_find(&p->locations.ids, STR_OBJECT(id));
    if (index == NO_ID)
        return pprof_damaged(p, where, "a location's id is out of range");
    if (!p->frames.at[index].known &&
        !resolve_location(p, p->locations.messages.at[index], &p->frames.at[index]))
        return false;
    *frames = p->frames.at[index];
    return true;
}

void pprof_free(struct pprof *p) {
    struct pprof_table *tables[] = {&p->mappings, &p->locations, &p->functions};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        intern_free(&tables[i]->ids);
        vec_free(&tables[i]->messages);
    }
    vec_free(&p->strings);
    vec_free(&p->sample_types);
    pattern_free(p->drop);
    pattern_free(p->keep);
    vec_free(&p->frames);
    vec_free(&p->names);
    vec_free(&p->prunes);
    binary_set_free(&p->binaries);
    vec_free(&p->sources);
    buf_free(&p->scratch);
}
