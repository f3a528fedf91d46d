#include "read/pprof_sniff.h"

#include "read/pprof_tables.h"

enum { FIELDS_TO_SNIFF = 4, BYTES_TO_SNIFF = 64 };

static bool is_text_byte(char c) {
    return (uint8_t)c >= '\t';
}

static bool is_go_text(struct str head) {
    struct str line = str_trim(str_split(&head, '\n')), kind = str_word(&line);
    if (str_is(kind, "---"))
        return str_is(line, " contention:") || str_is(line, " mutex:");
    return str_all(kind, is_alpha) && str_eat(&line, " profile: ") &&
           (str_starts(line, "total ") || str_has(line, "] @ "));
}

// Bare protobuf has no magic: it has to start with the right kinds of field, and not be text.
static bool is_recognised(struct str head) {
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

enum verdict pprof_sniff(struct str head) {
    return is_recognised(head) ? VERDICT_SURE : VERDICT_NO;
}
