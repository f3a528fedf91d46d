// A growable run of bytes. A failed allocation sticks, so a writer checks once, at the end.
#pragma once

#include "base/str.h"

// The zero value is empty.
struct buf {
    char *ptr;
    size_t len, cap;
    bool failed; // memory ran out, and bytes are missing
};

bool buf_grow(struct buf *buf, size_t extra);

// Makes room for `extra` bytes after the end, and one more for a terminator.
static inline bool buf_reserve(struct buf *buf, size_t extra) {
    return buf->cap - buf->len > extra || buf_grow(buf, extra);
}

static inline void buf_add(struct buf *buf, struct str text) {
    if (!text.len || !buf_reserve(buf, text.len))
        return;
    memcpy(buf->ptr + buf->len, text.ptr, text.len);
    buf->len += text.len;
}

static inline void buf_char(struct buf *buf, char c) {
    if (buf_reserve(buf, 1))
        buf->ptr[buf->len++] = c;
}

static inline void buf_text(struct buf *buf, const char *text) {
    buf_add(buf, str_of(text));
}

// Valid until the buffer next changes.
static inline struct str buf_str(const struct buf *buf) {
    return (struct str){buf->ptr, buf->len};
}

// Replaces the contents with a copy of text, which must lie elsewhere, and returns the copy.
static inline struct str buf_set(struct buf *buf, struct str text) {
    buf->len = 0;
    buf_add(buf, text);
    return buf_str(buf);
}

void buf_u64(struct buf *buf, uint64_t value);
void buf_i64(struct buf *buf, int64_t value);
void buf_utf8(struct buf *buf, uint32_t code_point);
void buf_printf(struct buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Adds ", " and an item; the first item goes without the comma.
void buf_list_item(struct buf *buf, struct str item);
// The contents as a C string; "" after a failure.
const char *buf_cstr(struct buf *buf);
void buf_free(struct buf *buf);
