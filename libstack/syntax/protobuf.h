// Protobuf's wire format.
#pragma once

#include "base/buf.h"

// How a field is encoded.
enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

// One field of a message.
struct wire_field {
    uint64_t number;     // The schema gives the field this number, which is never 0.
    enum wire_type type; // This is its encoding.
    uint64_t value;      // This is the value of a varint, or else 0.
    struct str bytes;    // These are borrowed. A varint has them too, as a packed list of one.
};

// Removes a varint. Returns false if there is no whole one.
bool wire_varint(struct str *bytes, uint64_t *value);

// Removes a field. Returns false at the end, and where the bytes are damaged; those are left in
// place, so a message that is not empty then is damaged.
bool wire_next(struct str *message, struct wire_field *field);

// Sets values[n] to each varint field n below `count`, or to 0 if it is absent. Returns false if
// the message is damaged; the caller describes that.
bool wire_scalars(struct str message, uint64_t *values, size_t count);
