#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/vec.h"

bool buf_grow(struct buf *buf, size_t extra) {
    if (extra < SIZE_MAX / 2 && vec_grow(&buf->ptr, &buf->cap, buf->len + extra + 1, 1))
        return true;
    memory_note_exhausted();
    buf->failed = true;
    return false;
}

void buf_u64(struct buf *buf, uint64_t value) {
    char digits[20];
    char *end = digits + sizeof digits, *first = end;
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    buf_add(buf, str_span(first, end));
}

void buf_i64(struct buf *buf, int64_t value) {
    if (value < 0)
        buf_char(buf, '-');
    buf_u64(buf, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buf_utf8(struct buf *buf, uint32_t code_point) {
    static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buf_char(buf, (char)(lead[trailing] | code_point >> 6 * trailing));
    while (trailing--)
        buf_char(buf, (char)(0x80 | (code_point >> 6 * trailing & 0x3f)));
}

void buf_printf(struct buf *buf, const char *format, ...) {
    for (size_t room = 128; buf_reserve(buf, room);) {
        va_list args;
        va_start(args, format);
        int size = vsnprintf(buf->ptr + buf->len, room + 1, format, args);
        va_end(args);
        if (size < 0)
            break;
        if ((size_t)size <= room) {
            buf->len += (size_t)size;
            return;
        }
        room = (size_t)size;
    }
    buf->failed = true;
}

void buf_list_item(struct buf *buf, struct str item) {
    if (buf->len)
        buf_text(buf, ", ");
    buf_add(buf, item);
}

const char *buf_cstr(struct buf *buf) {
    if (buf->failed || !buf_reserve(buf, 0))
        return "";
    buf->ptr[buf->len] = '\0';
    return buf->ptr;
}

void buf_free(struct buf *buf) {
    free(buf->ptr);
    *buf = (struct buf){0};
}
