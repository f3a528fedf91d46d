#include "syntax/protobuf.h"

enum { LONGEST_VARINT = 10 };

bool wire_varint(struct str *bytes, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < MIN(bytes->len, LONGEST_VARINT); i++) {
        sum |= (uint64_t)(bytes->ptr[i] & 0x7f) << 7 * i;
        if (bytes->ptr[i] & 0x80)
            continue;
        *value = sum;
        *bytes = str_from(*bytes, i + 1);
        return true;
    }
    return false;
}

bool wire_next(struct str *message, struct wire_field *field) {
    struct str rest = *message;
    uint64_t tag, size;
    if (!wire_varint(&rest, &tag) || tag < 8)
        return false;
    *field = (struct wire_field){.number = tag >> 3, .type = (enum wire_type)(tag & 7)};
    struct str after = rest;
    if (field->type == WIRE_VARINT && wire_varint(&after, &field->value))
        size = rest.len - after.len;
    else if (field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32)
        size = field->type == WIRE_FIXED64 ? 8 : 4;
    else if (field->type != WIRE_BYTES || !wire_varint(&rest, &size))
        return false;
    if (size > rest.len)
        return false;
    field->bytes = str_upto(rest, size);
    *message = str_from(rest, size);
    return true;
}

bool wire_scalars(struct str message, uint64_t *values, size_t count) {
    memset(values, 0, count * sizeof *values);
    for (struct wire_field field; wire_next(&message, &field);)
        if (field.number < count && field.type == WIRE_VARINT)
            values[field.number] = field.value;
    return !message.len;
}
