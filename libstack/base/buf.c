#include "base/buf.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/unicode.h"
#include "base/vec.h"

enum { USUAL_PRINTF_SIZE = 128 };

bool buf_grow(struct buf *buf, size_t extra) {
    if (extra < SIZE_MAX / 2 && vec_grow(&buf->ptr, &buf->cap, buf->len + extra + 1, 1))
        return true;
    memory_note_exhausted();
    buf->failed = true;
    return false;
}

bool buf_pad(struct buf *buf, size_t count) {
    if (!buf_reserve(buf, count))
        return false;
    memset(buf->ptr + buf->len, 0, count);
    return !buf->failed;
}

static size_t count_digits(uint64_t value) {
    size_t count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    for (; value >= 10; value /= 10)
        count++;
    return count;
}

// The digits go straight to their places, since a copy would have to wait for each of them.
void buf_u64(struct buf *buf, uint64_t value) {
    size_t count = count_digits(value);
    if (!buf_reserve(buf, count))
        return;
    buf->len += count;
    char *first = buf->ptr + buf->len;
    // Each division waits for the one before, so one for two digits halves the time.
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    *--first = (char)('0' + value % 10);
    if (value >= 10)
        *--first = (char)('0' + value / 10);
}

void buf_i64(struct buf *buf, int64_t value) {
    uint64_t size = (uint64_t)value;
    if (value < 0) {
        buf_char(buf, '-');
        size = -size;
    }
    buf_u64(buf, size);
}

// The number of bytes that follow the first, in a character's UTF-8.
static int trailing_bytes(uint32_t code_point) {
    if (code_point < 0x80)
        return 0;
    if (code_point < 0x800)
        return 1;
    if (code_point < FIRST_PAIRED_CODE)
        return 2;
    return 3;
}

void buf_utf8(struct buf *buf, uint32_t code_point) {
    static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    assert(code_point <= LAST_CODE_POINT);
    int trailing = trailing_bytes(code_point);
    buf_char(buf, (char)(lead[trailing] | code_point >> UTF8_TRAIL_BITS * trailing));
    for (int i = trailing - 1; i >= 0; i--) {
        uint32_t bits = code_point >> UTF8_TRAIL_BITS * i & UTF8_TRAIL_MASK;
        buf_char(buf, (char)(UTF8_TRAIL_MARK | bits));
    }
}

void buf_printf(struct buf *buf, const char *format, ...) {
    size_t room = USUAL_PRINTF_SIZE;
    while (buf_reserve(buf, room)) {
        va_list args;
        va_start(args, format);
        int size = vsnprintf(buf->ptr + buf->len, room + 1, format, args);
        va_end(args);
        if (size < 0) {
            memory_note_exhausted(); // or the text would pass 2 GiB
            break;
        }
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
