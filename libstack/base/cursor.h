// Reads binary fields, in this machine's byte order and at any alignment. Reading past the end
// gives zeros and sets a flag, so a parser checks once, when it is done.
#pragma once

#include "base/str.h"

struct cursor {
    struct str rest;
    bool overrun;
};

static inline struct cursor cursor_over(struct str bytes) {
    return (struct cursor){bytes, false};
}

static inline struct str cursor_bytes(struct cursor *c, uint64_t size) {
    c->overrun |= size > c->rest.len;
    struct str taken = str_upto(c->rest, size > c->rest.len ? 0 : size);
    c->rest = str_from(c->rest, size);
    return taken;
}

// An array whose length comes from the input.
static inline struct str cursor_array(struct cursor *c, uint64_t count, size_t element_size) {
    return cursor_bytes(c, count > c->rest.len ? UINT64_MAX : count * element_size);
}

static inline void cursor_read(struct cursor *c, void *into, size_t size) {
    struct str bytes = cursor_bytes(c, size);
    if (bytes.len)
        memcpy(into, bytes.ptr, size);
    else
        memset(into, 0, size);
}

static inline uint16_t cursor_u16(struct cursor *c) {
    uint16_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}
static inline uint32_t cursor_u32(struct cursor *c) {
    uint32_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}
static inline uint64_t cursor_u64(struct cursor *c) {
    uint64_t value;
    cursor_read(c, &value, sizeof value);
    return value;
}

// Text that ends in NUL, which is passed too.
static inline struct str cursor_text(struct cursor *c) {
    c->overrun |= str_index(c->rest, '\0') == c->rest.len;
    return str_split(&c->rest, '\0');
}

// Text in a field of this size, padded with NUL.
static inline struct str cursor_padded_text(struct cursor *c, uint64_t size) {
    struct str field = cursor_bytes(c, size);
    return str_split(&field, '\0');
}
