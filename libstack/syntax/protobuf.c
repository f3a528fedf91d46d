#include "syntax/protobuf.h"

enum {
    LONGEST_VARINT = 10,
    VARINT_BITS = 7, // in each byte
    VARINT_MASK = 0x7f,
    VARINT_GOES_ON = 0x80,
    TYPE_BITS = 3, // the low bits of a tag; the rest is the field's number
    TYPE_MASK = 7,
};

bool wire_varint(struct str *bytes, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < MIN(bytes->len, LONGEST_VARINT); i++) {
        sum |= (uint64_t)(bytes->ptr[i] & VARINT_MASK) << VARINT_BITS * i;
        if (bytes->ptr[i] & VARINT_GOES_ON)
            continue;
        *value = sum;
        *bytes = str_from(*bytes, i + 1);
        return true;
    }
    return false;
}

// Finds the size of a field's bytes, which start `rest` once any length is removed from it.
static bool measure_field(struct str *rest, struct wire_field *field, uint64_t *size) {
    switch (field->type) {
    case WIRE_VARINT: {
        struct str after = *rest;
        if (!wire_varint(&after, &field->value))
            return false;
        *size = rest->len - after.len;
        return true;
    }
    case WIRE_FIXED64:
        *size = sizeof(uint64_t);
        return true;
    case WIRE_FIXED32:
        *size = sizeof(uint32_t);
        return true;
    case WIRE_BYTES:
        return wire_varint(rest, size);
    }
    return false;
}

bool wire_next(struct str *message, struct wire_field *field) {
    struct str rest = *message;
    uint64_t tag;
    if (!wire_varint(&rest, &tag))
        return false;
    uint64_t number = tag >> TYPE_BITS;
    if (number == 0)
        return false;
    *field = (struct wire_field){.number = number, .type = (enum wire_type)(tag & TYPE_MASK)};
    uint64_t size;
    if (!measure_field(&rest, field, &size) || size > rest.len)
        return false;
    field->bytes = str_upto(rest, size);
    *message = str_from(rest, size);
    return true;
}

bool wire_scalars(struct str message, uint64_t *values, size_t count) {
    memset(values, 0, count * sizeof *values);
    struct wire_field field;
    while (wire_next(&message, &field))
        if (field.number < count && field.type == WIRE_VARINT)
            values[field.number] = field.value;
    return !message.len;
}
