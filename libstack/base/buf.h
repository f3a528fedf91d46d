// A growable run of bytes. A failed allocation sticks, so a writer checks once, at the end.
#pragma once

#include "base/str.h"

// A buffer. The zero value is empty.
struct buf {
    char *ptr;   // The bytes are owned, and are not terminated.
    size_t len;  // So many are in use. A writer may lower this, or raise it after buf_reserve.
    size_t cap;  // So many are allocated.
    bool failed; // Memory ran out, and bytes are missing.
};

// Reallocates for buf_reserve, which is the one to call.
bool buf_grow(struct buf *buf, size_t extra);

// Makes room for `extra` bytes after the end, and one more for a terminator. Returns false if
// memory runs out.
static inline bool buf_reserve(struct buf *buf, size_t extra) {
    if (buf->cap - buf->len > extra)
        return true;
    return buf_grow(buf, extra);
}

// Appends bytes, which must lie outside the buffer.
static inline void buf_add(struct buf *buf, struct str text) {
    if (!text.len || !buf_reserve(buf, text.len))
        return;
    memcpy(buf->ptr + buf->len, text.ptr, text.len);
    buf->len += text.len;
}

// Appends one byte.
static inline void buf_char(struct buf *buf, char c) {
    if (buf_reserve(buf, 1))
        buf->ptr[buf->len++] = c;
}

// Appends a C string, without its terminator.
static inline void buf_text(struct buf *buf, const char *text) {
    buf_add(buf, str_of(text));
}

// Returns the contents, which are valid until the buffer next changes.
static inline struct str buf_str(const struct buf *buf) {
    return (struct str){buf->ptr, buf->len};
}

// Replaces the contents with a copy of text, which must lie elsewhere, and returns the copy.
static inline struct str buf_set(struct buf *buf, struct str text) {
    buf->len = 0;
    buf_add(buf, text);
    return buf_str(buf);
}

// Puts `count` zero bytes after the end, for code that reads whole blocks. The length stays.
// Returns false if the buffer has failed.
bool buf_pad(struct buf *buf, size_t count);

// Appends an unsigned number in decimal.
void buf_u64(struct buf *buf, uint64_t value);

// Appends a signed number in decimal.
void buf_i64(struct buf *buf, int64_t value);

// Appends a Unicode character as UTF-8.
void buf_utf8(struct buf *buf, uint32_t code_point);

// Appends what printf would print.
void buf_printf(struct buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Adds ", " and an item; the first item goes without the comma.
void buf_list_item(struct buf *buf, struct str item);

// Returns the contents as a C string, or "" after a failure.
const char *buf_cstr(struct buf *buf);

// Frees the bytes, and leaves the buffer empty and without a failure.
void buf_free(struct buf *buf);
