// Protobuf's wire format.
#pragma once

#include "base/buf.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;   // of a varint
    struct str bytes; // of any type; a varint's are its own, so it reads as a packed list of one
};

// Removes a varint. False if there is no whole one.
bool wire_varint(struct str *bytes, uint64_t *value);
// Removes a field. False at the end and where the bytes are damaged, which are then left in place.
bool wire_next(struct str *message, struct wire_field *field);
// Sets values[n] to each varint field n below `count`. False if the message is damaged.
bool wire_scalars(struct str message, uint64_t *values, size_t count);
