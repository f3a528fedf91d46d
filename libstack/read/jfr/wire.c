#include "read/jfr/wire.h"

#include <limits.h>

#include "base/unicode.h"

// A compressed integer has up to eight groups of seven bits, and then a whole byte.
enum { GROUP_BITS = 7, GROUP_MASK = 0x7f, MORE_FOLLOWS = 0x80, MOST_GROUPS = 8 };
// The JVM's UTF-8 writes each half of a surrogate pair by itself, in three bytes.
enum { HALF_SIZE = 3, HALF_LEAD = 0xed, HALF_BASE = 0xd000 };

uint64_t jfr_fixed(struct jfr_wire *wire, size_t width) {
    struct str bytes = cursor_bytes(&wire->cursor, width);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.len; i++)
        value = value << CHAR_BIT | (uint8_t)bytes.ptr[i];
    return value;
}

static uint64_t take_compressed(struct jfr_wire *wire) {
    struct str rest = wire->cursor.rest;
    uint64_t value = 0;
    for (size_t i = 0; i < rest.len; i++) {
        uint64_t byte = (uint8_t)rest.ptr[i];
        if (byte < MORE_FOLLOWS || i == MOST_GROUPS) {
            wire->cursor.rest = str_from(rest, i + 1);
            return value | byte << (i * GROUP_BITS);
        }
        value |= (byte & GROUP_MASK) << (i * GROUP_BITS);
    }
    jfr_reject(wire);
    return 0;
}

uint64_t jfr_integer(struct jfr_wire *wire, size_t width) {
    if (!wire->is_compressed || width == JFR_BYTE)
        return jfr_fixed(wire, width);
    uint64_t value = take_compressed(wire);
    if (width == JFR_LONG)
        return value;
    return value & ((UINT64_C(1) << (width * CHAR_BIT)) - 1);
}

size_t jfr_count(struct jfr_wire *wire) {
    uint64_t count = jfr_integer(wire, JFR_INT);
    if (count <= wire->cursor.rest.len)
        return count;
    jfr_reject(wire);
    return 0;
}

static struct str take_utf16(struct jfr_wire *wire) {
    size_t count = jfr_count(wire);
    struct str start = wire->cursor.rest;
    for (size_t i = 0; i < count; i++)
        jfr_integer(wire, JFR_SHORT);
    return str_upto(start, start.len - wire->cursor.rest.len);
}

struct jfr_string jfr_string(struct jfr_wire *wire) {
    struct jfr_string string = {.encoding = (uint8_t)jfr_fixed(wire, JFR_BYTE),
                                .units.is_compressed = wire->is_compressed};
    switch (string.encoding) {
    case JFR_NULL:
    case JFR_EMPTY:
        break;
    case JFR_POOLED:
        string.key = jfr_integer(wire, JFR_LONG);
        break;
    case JFR_UTF8:
    case JFR_LATIN1:
        string.units.cursor.rest = cursor_bytes(&wire->cursor, jfr_count(wire));
        break;
    case JFR_UTF16:
        string.units.cursor.rest = take_utf16(wire);
        break;
    default:
        jfr_reject(wire);
    }
    return string;
}

// Returns the surrogate with which some of the JVM's UTF-8 starts, or a unit that is none.
static uint32_t leading_half(struct str bytes) {
    if (bytes.len < HALF_SIZE || (uint8_t)bytes.ptr[0] != HALF_LEAD)
        return 0;
    uint32_t upper = (uint8_t)bytes.ptr[1] & UTF8_TRAIL_MASK;
    uint32_t lower = (uint8_t)bytes.ptr[2] & UTF8_TRAIL_MASK;
    return HALF_BASE | upper << UTF8_TRAIL_BITS | lower;
}

static void decode_utf8(struct buf *out, struct str bytes) {
    while (bytes.len) {
        uint32_t high = leading_half(bytes);
        uint32_t low = leading_half(str_from(bytes, HALF_SIZE));
        size_t size = HALF_SIZE + HALF_SIZE;
        if (is_high_surrogate(high) && is_low_surrogate(low)) {
            buf_utf8(out, join_surrogates(high, low));
        } else {
            size = 1 + str_index(str_from(bytes, 1), (char)HALF_LEAD);
            buf_add(out, str_upto(bytes, size));
        }
        bytes = str_from(bytes, size);
    }
}

static void decode_utf16(struct buf *out, struct jfr_wire units) {
    while (units.cursor.rest.len) {
        uint32_t code = (uint32_t)jfr_integer(&units, JFR_SHORT);
        struct jfr_wire ahead = units;
        uint32_t next = (uint32_t)jfr_integer(&ahead, JFR_SHORT);
        if (is_high_surrogate(code) && is_low_surrogate(next)) {
            code = join_surrogates(code, next);
            units = ahead;
        } else if (is_surrogate(code)) {
            code = REPLACEMENT_CHARACTER;
        }
        buf_utf8(out, code);
    }
}

void jfr_string_decode(struct buf *out, struct jfr_string string) {
    struct str bytes = string.units.cursor.rest;
    if (string.encoding == JFR_UTF8) {
        decode_utf8(out, bytes);
    } else if (string.encoding == JFR_UTF16) {
        decode_utf16(out, string.units);
    } else {
        for (size_t i = 0; i < bytes.len; i++)
            buf_utf8(out, (uint8_t)bytes.ptr[i]);
    }
}
