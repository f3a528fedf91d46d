#include "read/jfr/chunk.h"

#include <assert.h>
#include <limits.h>

#include "base/time_units.h"

enum { METADATA_RECORD = 0, POOLS_RECORD = 1 };
enum { COMPRESSED_FLAG = 1 };
// The JDK's own types nest three deep. The limit stops a type that contains itself.
enum { DEEPEST_STRUCT = 16 };

__extension__ typedef __int128 wide_t;

struct constant_key {
    uint64_t type, key;
};

struct jfr_header jfr_header_read(struct str bytes) {
    assert(bytes.len >= JFR_HEADER_SIZE);
    struct jfr_wire wire = {.cursor = cursor_over(bytes)};
    struct jfr_header header;
    jfr_fixed(&wire, JFR_INT); // the magic
    header.major = jfr_fixed(&wire, JFR_SHORT);
    jfr_fixed(&wire, JFR_SHORT); // the minor version
    header.size = jfr_fixed(&wire, JFR_LONG);
    jfr_fixed(&wire, JFR_LONG); // the offset of the last pools
    header.metadata_offset = jfr_fixed(&wire, JFR_LONG);
    header.start_time = jfr_fixed(&wire, JFR_LONG);
    jfr_fixed(&wire, JFR_LONG); // the duration
    header.start_ticks = jfr_fixed(&wire, JFR_LONG);
    header.ticks_per_second = jfr_fixed(&wire, JFR_LONG);
    header.is_unfinished = jfr_fixed(&wire, JFR_BYTE) != 0;
    jfr_fixed(&wire, JFR_BYTE); // padding
    header.is_compressed = jfr_fixed(&wire, JFR_SHORT) & COMPRESSED_FLAG;
    return header;
}

static int64_t clamp(wide_t number) {
    return (int64_t)MAX(MIN(number, INT64_MAX), INT64_MIN);
}

static wide_t ticks_to_ns(const struct jfr_chunk *chunk, wide_t ticks) {
    if (chunk->header.ticks_per_second == NS_PER_SECOND)
        return ticks;
    return ticks * NS_PER_SECOND / chunk->header.ticks_per_second;
}

int64_t jfr_span_ns(const struct jfr_chunk *chunk, int64_t ticks) {
    return clamp(ticks_to_ns(chunk, ticks));
}

int64_t jfr_time_ns(const struct jfr_chunk *chunk, int64_t ticks) {
    wide_t since_start = ticks_to_ns(chunk, (wide_t)ticks - (int64_t)chunk->header.start_ticks);
    return clamp(MAX(chunk->header.start_time + since_start, 0));
}

// ---- Values ----

struct jfr_wire jfr_wire_over(const struct jfr_chunk *chunk, struct str bytes) {
    return (struct jfr_wire){cursor_over(bytes), chunk->header.is_compressed};
}

struct jfr_wire jfr_wire_at(const struct jfr_chunk *chunk, struct jfr_value value) {
    assert(value.field);
    return jfr_wire_over(chunk, str_span(value.start, str_end(chunk->bytes)));
}

static void skip_field(const struct jfr_metadata *m, const struct jfr_field *field,
                       struct jfr_wire *wire, size_t depth);

// Every sound value takes at least a byte, so the work is bounded by the chunk's size.
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_STRUCT bounds it
static void skip_object(const struct jfr_metadata *m, uint32_t index, struct jfr_wire *wire,
                        size_t depth) {
    if (index == NO_ID || depth > DEEPEST_STRUCT) {
        jfr_reject(wire);
        return;
    }
    const struct jfr_type *type = &m->types.at[index];
    switch (type->kind) {
    case JFR_INTEGER:
    case JFR_BOOLEAN:
        jfr_integer(wire, type->width);
        break;
    case JFR_REAL:
        jfr_fixed(wire, type->width);
        break;
    case JFR_STRING:
        jfr_string(wire);
        break;
    case JFR_STRUCT:
        if (!type->field_count)
            jfr_reject(wire);
        for (size_t i = 0; i < type->field_count && jfr_is_sound(wire); i++)
            skip_field(m, &m->fields.at[type->first_field + i], wire, depth + 1);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_STRUCT bounds it
static void skip_field(const struct jfr_metadata *m, const struct jfr_field *field,
                       struct jfr_wire *wire, size_t depth) {
    size_t count = 1;
    if (field->is_array)
        count = jfr_count(wire);
    for (size_t i = 0; i < count && jfr_is_sound(wire); i++) {
        if (field->is_pooled)
            jfr_integer(wire, JFR_LONG);
        else
            skip_object(m, field->type, wire, depth);
    }
}

struct jfr_value jfr_take_value(const struct jfr_chunk *chunk, const struct jfr_field *field,
                                struct jfr_wire *wire) {
    struct jfr_value value = {field, wire->cursor.rest.ptr};
    skip_field(&chunk->metadata, field, wire, 0);
    return value;
}

void jfr_take_record(const struct jfr_chunk *chunk, uint32_t type, struct jfr_wire *wire,
                     struct jfr_record *record) {
    const struct jfr_metadata *m = &chunk->metadata;
    assert(type < m->types.len);
    *record = (struct jfr_record){0};
    for (size_t i = 0; i < m->types.at[type].field_count && jfr_is_sound(wire); i++) {
        const struct jfr_field *field = &m->fields.at[m->types.at[type].first_field + i];
        record->at[field->role] = jfr_take_value(chunk, field, wire);
    }
}

static bool is_single(struct jfr_value value) {
    return value.field && !value.field->is_array && value.field->type != NO_ID;
}

int64_t jfr_number(const struct jfr_chunk *chunk, struct jfr_value value) {
    if (!is_single(value))
        return 0;
    struct jfr_wire wire = jfr_wire_at(chunk, value);
    if (value.field->is_pooled)
        return (int64_t)jfr_integer(&wire, JFR_LONG);
    const struct jfr_type *type = &chunk->metadata.types.at[value.field->type];
    if (type->kind != JFR_INTEGER && type->kind != JFR_BOOLEAN)
        return 0;
    uint64_t sign = UINT64_C(1) << (type->width * CHAR_BIT - 1);
    return (int64_t)((jfr_integer(&wire, type->width) ^ sign) - sign);
}

static uint32_t find_constant(const struct jfr_chunk *chunk, uint32_t type, uint64_t key) {
    struct constant_key wanted = {type, key};
    return intern_find(&chunk->keys, STR_OBJECT(wanted));
}

uint32_t jfr_constant(const struct jfr_chunk *chunk, struct jfr_value value) {
    if (!is_single(value) || !value.field->is_pooled)
        return NO_ID;
    return find_constant(chunk, value.field->type, (uint64_t)jfr_number(chunk, value));
}

void jfr_constant_record(const struct jfr_chunk *chunk, uint32_t constant,
                         struct jfr_record *record) {
    if (constant == NO_ID) {
        *record = (struct jfr_record){0};
        return;
    }
    struct jfr_object object = chunk->constants.at[constant];
    struct jfr_wire wire = jfr_wire_over(chunk, object.bytes);
    jfr_take_record(chunk, object.type, &wire, record);
}

static void add_string(struct buf *out, const struct jfr_chunk *chunk, struct jfr_wire wire) {
    struct jfr_string string = jfr_string(&wire);
    if (string.encoding == JFR_POOLED) {
        uint32_t constant = find_constant(chunk, chunk->string_type, string.key);
        if (constant == NO_ID)
            return;
        wire = jfr_wire_over(chunk, chunk->constants.at[constant].bytes);
        string = jfr_string(&wire);
    }
    jfr_string_decode(out, string);
}

void jfr_text(struct buf *out, const struct jfr_chunk *chunk, struct jfr_value value) {
    const struct jfr_metadata *m = &chunk->metadata;
    for (size_t depth = 0; depth < DEEPEST_STRUCT && is_single(value); depth++) {
        if (value.field->is_pooled) {
            uint32_t constant = jfr_constant(chunk, value);
            if (constant == NO_ID)
                return;
            value.start = chunk->constants.at[constant].bytes.ptr;
        }
        const struct jfr_type *type = &m->types.at[value.field->type];
        if (type->kind == JFR_STRING) {
            add_string(out, chunk, jfr_wire_at(chunk, value));
            return;
        }
        if (type->field_count != 1)
            return;
        value.field = &m->fields.at[type->first_field];
    }
}

// ---- The index ----

static void set_fault(struct jfr_chunk *chunk, size_t offset, const char *fault) {
    chunk->fault = fault;
    chunk->fault_offset = offset;
}

// Sets `body` to what follows the size of the record at an offset. Returns that size, or 0 after
// setting the fault.
static size_t open_record(struct jfr_chunk *chunk, size_t offset, struct jfr_wire *body) {
    struct str rest = str_from(chunk->bytes, offset);
    struct jfr_wire wire = jfr_wire_over(chunk, rest);
    uint64_t size = jfr_integer(&wire, JFR_INT);
    size_t taken = rest.len - wire.cursor.rest.len;
    if (size <= taken || size > rest.len) {
        set_fault(chunk, offset, "a record has an impossible size");
        return 0;
    }
    *body = jfr_wire_over(chunk, str_from(str_upto(rest, size), taken));
    return size;
}

static bool read_metadata(struct jfr_chunk *chunk) {
    size_t offset = MIN(chunk->header.metadata_offset, chunk->bytes.len);
    struct jfr_wire wire;
    if (!open_record(chunk, offset, &wire))
        return true;
    if (jfr_integer(&wire, JFR_LONG) != METADATA_RECORD)
        jfr_reject(&wire);
    if (!jfr_metadata_read(&chunk->metadata, &wire))
        return false;
    if (!jfr_is_sound(&wire))
        set_fault(chunk, offset, "the description of the types is damaged");
    chunk->string_type = jfr_type_named(&chunk->metadata, "java.lang.String");
    return true;
}

// A constant may be written more than once, and then the first counts.
static bool read_constant(struct jfr_chunk *chunk, uint32_t type, struct jfr_wire *wire) {
    struct constant_key key = {type, jfr_integer(wire, JFR_LONG)};
    struct str start = wire->cursor.rest;
    skip_object(&chunk->metadata, type, wire, 0);
    uint32_t index = intern_add(&chunk->keys, STR_OBJECT(key));
    if (index != chunk->constants.len)
        return index != NO_ID;
    struct jfr_object constant = {type, str_upto(start, start.len - wire->cursor.rest.len)};
    return vec_push(&chunk->constants, constant);
}

static bool read_pools(struct jfr_chunk *chunk, struct jfr_wire *wire) {
    jfr_integer(wire, JFR_LONG); // the time
    jfr_integer(wire, JFR_LONG); // the duration
    jfr_integer(wire, JFR_LONG); // the distance to the previous pools
    jfr_integer(wire, JFR_BYTE); // the reason for writing them
    for (size_t pools = jfr_count(wire); pools && jfr_is_sound(wire); pools--) {
        uint32_t type = jfr_type_with_id(&chunk->metadata, jfr_integer(wire, JFR_LONG));
        for (size_t left = jfr_count(wire); left && jfr_is_sound(wire); left--)
            if (!read_constant(chunk, type, wire))
                return false;
    }
    if (wire->cursor.rest.len)
        jfr_reject(wire);
    return true;
}

static bool read_record(struct jfr_chunk *chunk, size_t offset, struct jfr_wire *wire) {
    uint64_t id = jfr_integer(wire, JFR_LONG);
    if (id == METADATA_RECORD)
        return true;
    if (id != POOLS_RECORD) {
        struct jfr_object event = {jfr_type_with_id(&chunk->metadata, id), wire->cursor.rest};
        return vec_push(&chunk->events, event);
    }
    if (!read_pools(chunk, wire))
        return false;
    if (!jfr_is_sound(wire))
        set_fault(chunk, offset, "a pool of constants is damaged");
    return true;
}

bool jfr_chunk_index(struct jfr_chunk *chunk) {
    if (!chunk->header.ticks_per_second) {
        set_fault(chunk, 0, "the clock has no rate");
        return true;
    }
    if (!read_metadata(chunk))
        return false;
    size_t offset = JFR_HEADER_SIZE;
    while (offset < chunk->bytes.len && !chunk->fault) {
        struct jfr_wire wire;
        size_t size = open_record(chunk, offset, &wire);
        if (size && !read_record(chunk, offset, &wire))
            return false;
        offset += size;
    }
    return true;
}

void jfr_chunk_free(struct jfr_chunk *chunk) {
    jfr_metadata_free(&chunk->metadata);
    intern_free(&chunk->keys);
    vec_free(&chunk->constants);
    vec_free(&chunk->events);
}
