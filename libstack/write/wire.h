// Writes protobuf's wire format, which syntax/protobuf.h reads.
#pragma once

#include "syntax/protobuf.h"

// Appends a bare varint, as an element of a packed list.
static inline void wire_put_varint(struct buf *out, uint64_t value) {
    enum { BITS = 7, MORE = 1 << BITS };
    for (; value >= MORE; value >>= BITS)
        buf_char(out, (char)(value % MORE + MORE));
    buf_char(out, (char)value);
}

// Appends what starts a field.
static inline void wire_put_tag(struct buf *out, uint64_t field, enum wire_type type) {
    enum { TYPE_BITS = 3 };
    wire_put_varint(out, (field << TYPE_BITS) | type);
}

// Appends a field that holds a number, unless that is the default, 0.
static inline void wire_put_number(struct buf *out, uint64_t field, uint64_t value) {
    if (!value)
        return;
    wire_put_tag(out, field, WIRE_VARINT);
    wire_put_varint(out, value);
}

// Appends a field that holds bytes.
static inline void wire_put_bytes(struct buf *out, uint64_t field, struct str bytes) {
    wire_put_tag(out, field, WIRE_BYTES);
    wire_put_varint(out, bytes.len);
    buf_add(out, bytes);
}

// Appends a field that holds a message or a packed list, and empties `inner` for the next.
static inline void wire_put_inner(struct buf *out, uint64_t field, struct buf *inner) {
    wire_put_bytes(out, field, buf_str(inner));
    out->failed |= inner->failed;
    inner->len = 0;
}
