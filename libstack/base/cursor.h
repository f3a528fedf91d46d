// Reads binary fields, in this machine's byte order and at any alignment. Reading past the end
// gives zeros and sets a flag, so a parser checks once, when it is done.
#pragma once

#include "base/str.h"

// A place in some borrowed bytes.
struct cursor {
    struct str rest; // These bytes are still to be read.
    bool overrun;    // A read went past the end.
};

// Returns a cursor at the start of some bytes.
static inline struct cursor cursor_over(struct str bytes) {
    return (struct cursor){bytes, false};
}

// Takes so many bytes. If there are too few, it passes them all and returns none.
static inline struct str cursor_bytes(struct cursor *c, uint64_t size) {
    struct str taken = {c->rest.ptr, size};
    if (size > c->rest.len) {
        c->overrun = true;
        taken.len = 0;
    }
    c->rest = str_from(c->rest, size);
    return taken;
}

// Takes the bytes of an array whose length comes from the input.
static inline struct str cursor_array(struct cursor *c, uint64_t count, size_t element_size) {
    if (count > c->rest.len)
        return cursor_bytes(c, UINT64_MAX); // the product might overflow
    return cursor_bytes(c, count * element_size);
}

// Copies the next bytes into an object.
static inline void cursor_read(struct cursor *c, void *into, size_t size) {
    struct str bytes = cursor_bytes(c, size);
    if (bytes.len)
        memcpy(into, bytes.ptr, size);
    else
        memset(into, 0, size);
}

// Takes a 16-bit number.
static inline uint16_t cursor_u16(struct cursor *c) {
    uint16_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}

// Takes a 32-bit number.
static inline uint32_t cursor_u32(struct cursor *c) {
    uint32_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}

// Takes a 64-bit number.
static inline uint64_t cursor_u64(struct cursor *c) {
    uint64_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}

// Takes text that ends in NUL, and passes the NUL too.
static inline struct str cursor_text(struct cursor *c) {
    if (str_index(c->rest, '\0') == c->rest.len)
        c->overrun = true;
    return str_split(&c->rest, '\0');
}

// Takes a field of this size, and returns its text without the NULs that pad it.
static inline struct str cursor_padded_text(struct cursor *c, uint64_t size) {
    struct str field = cursor_bytes(c, size);
    return str_split(&field, '\0');
}
