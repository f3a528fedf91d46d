#include "read/pprof_tables.h"

#include "base/room.h"

// Every message in a table has its id in this field.
enum { MESSAGE_ID = 1 };

void pprof_init(struct pprof *p, struct collector *collector) {
    *p = (struct pprof){.collector = collector, .largest = room_for_input()};
}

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
    if (index >= p->strings.len) {
        *text = STR("");
        return pprof_damaged(p, where, "a string's index is out of range");
    }
    *text = p->strings.at[index];
    return true;
}

bool pprof_scalars(const struct pprof *p, struct str message, uint64_t *values, size_t count) {
    if (!wire_scalars(message, values, count))
        return pprof_damaged(p, message, "a message is malformed");
    return true;
}

static bool table_add(const struct pprof *p, struct pprof_table *table, struct str message) {
    uint64_t fields[MESSAGE_ID + 1];
    if (!pprof_scalars(p, message, fields, COUNT_OF(fields)))
        return false;
    uint32_t index = intern_add(&table->ids, STR_OBJECT(fields[MESSAGE_ID]));
    if (index == NO_ID)
        return false;
    if (index < table->messages.len)
        return pprof_damaged(p, message, "an id is used twice");
    return vec_push(&table->messages, message);
}

bool pprof_look_up(const struct pprof *p, const struct pprof_table *table, struct str where,
                   uint64_t id, uint64_t *values, size_t count) {
    uint32_t index = intern_find(&table->ids, STR_OBJECT(id));
    if (index == NO_ID)
        return pprof_damaged(p, where, "the id of a function or mapping is out of range");
    return pprof_scalars(p, table->messages.at[index], values, count);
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

// Go writes its strings last, so a file that is cut among them may lack only some that are unused.
static bool check_strings(const struct pprof *p, const struct pprof_table *table,
                          size_t first_field, size_t last_field) {
    vec_each (message, &table->messages) {
        uint64_t fields[MAPPING_FIELDS]; // a function has fewer
        struct str text;
        if (!pprof_scalars(p, *message, fields, COUNT_OF(fields)))
            return false;
        for (size_t i = first_field; i <= last_field; i++)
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
    struct wire_field field;
    while (wire_next(&rest, &field)) {
        if (!index_field(p, &field))
            return false;
        if (size_of_tables(p) > p->largest)
            return pprof_too_large(p);
    }
    if (rest.len)
        return pprof_damaged(p, rest, "it is truncated, or is not protobuf");
    if (!p->strings.len || !p->sample_types.len)
        return pprof_damaged(p, rest, "it is truncated before its strings or sample types");
    return check_strings(p, &p->mappings, MAPPING_FILE, MAPPING_BUILD_ID) &&
           check_strings(p, &p->functions, FUNCTION_NAME, FUNCTION_FILE);
}

void pprof_free(struct pprof *p) {
    struct pprof_table *tables[] = {&p->mappings, &p->locations, &p->functions};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        intern_free(&tables[i]->ids);
        vec_free(&tables[i]->messages);
    }
    vec_free(&p->strings);
    vec_free(&p->sample_types);
}
