#include "read/pprof_sniff.h"

#include "syntax/pprof_fields.h"
#include "syntax/protobuf.h"

enum { FIELDS_TO_SNIFF = 4, BYTES_TO_SNIFF = 64 };

// The highest numbers that we expect of a field in a sample type, and in the other messages.
enum { LAST_TYPE_MEMBER = 3, LAST_TABLE_MEMBER = 10 };

static bool is_text_byte(char c) {
    return (uint8_t)c >= '\t';
}

static bool is_message(const struct wire_field *field, uint64_t last_member) {
    if (field->type != WIRE_BYTES)
        return false;
    struct str rest = field->bytes;
    struct wire_field member;
    while (wire_next(&rest, &member))
        if (member.number > last_member)
            return false;
    return !rest.len;
}

static bool is_profile_field(const struct wire_field *field) {
    if (field->number == PROFILE_SAMPLE_TYPE || field->number == PROFILE_PERIOD_TYPE)
        return is_message(field, LAST_TYPE_MEMBER);
    if (field->number <= PROFILE_FUNCTION)
        return is_message(field, LAST_TABLE_MEMBER);
    if (field->number == PROFILE_STRING)
        return field->type == WIRE_BYTES;
    if (field->number == PROFILE_COMMENT) // packed or not
        return true;
    return field->number < PROFILE_FIELDS && field->type == WIRE_VARINT;
}

// The input has to start with the right kinds of field, and not be text.
enum verdict pprof_sniff(struct str head) {
    if (str_all(str_upto(head, BYTES_TO_SNIFF), is_text_byte))
        return VERDICT_NO;
    int count = 0;
    bool has_sample_type = false;
    struct wire_field field;
    while (count < FIELDS_TO_SNIFF && wire_next(&head, &field)) {
        if (!is_profile_field(&field))
            return VERDICT_NO;
        if (field.number == PROFILE_SAMPLE_TYPE && field.bytes.len)
            has_sample_type = true;
        count++;
    }
    // A file may be cut short, or have a huge sample near its start.
    if (count == FIELDS_TO_SNIFF || has_sample_type)
        return VERDICT_MAYBE;
    return VERDICT_NO;
}
