#include "base/str.h"

#include "base/unicode.h"

size_t str_find(struct str s, const char *needle) {
    if (!s.len)
        return 0;
    const char *hit = memmem(s.ptr, s.len, needle, strlen(needle));
    if (!hit)
        return s.len;
    return (size_t)(hit - s.ptr);
}

size_t str_find_last(struct str s, const char *needle) {
    for (size_t i = s.len; i--;)
        if (s.ptr[i] == needle[0] && str_starts(str_from(s, i), needle))
            return i;
    return s.len;
}

size_t str_count(struct str s, char c) {
    size_t count = 0;
    for (size_t i = 0; i < s.len; i++)
        if (s.ptr[i] == c)
            count++;
    return count;
}

int str_compare(struct str a, struct str b) {
    size_t shared = MIN(a.len, b.len);
    if (shared) {
        int order = memcmp(a.ptr, b.ptr, shared);
        if (order != 0)
            return order;
    }
    return COMPARE(a.len, b.len);
}

struct str str_basename(struct str path) {
    size_t slash = str_find_last(path, "/");
    if (slash == path.len)
        return path;
    return str_from(path, slash + 1);
}

bool str_to_u64(struct str s, uint64_t *value) {
    enum { SAFE_DIGITS = 19 }; // so many cannot overflow, and need no slow checks
    uint64_t sum = 0;
    for (size_t i = 0; i < s.len; i++) {
        if (!is_digit(s.ptr[i]))
            return false;
        if (i < SAFE_DIGITS) {
            sum = 10 * sum + (uint64_t)(s.ptr[i] - '0');
            continue;
        }
        if (__builtin_mul_overflow(sum, 10, &sum))
            return false;
        if (__builtin_add_overflow(sum, s.ptr[i] - '0', &sum))
            return false;
    }
    *value = sum;
    return s.len > 0;
}

bool str_to_i64(struct str s, int64_t *value) {
    bool negative = str_eat(&s, "-");
    uint64_t size;
    if (!str_to_u64(s, &size) || size > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

uint64_t str_take_hex(struct str *s) {
    // Each digit's value plus one: a table has no branch between digits and letters.
    static const uint8_t values[UINT8_MAX + 1] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    uint64_t sum = 0;
    size_t length = 0;
    for (; length < s->len; length++) {
        unsigned digit_plus_one = values[(uint8_t)s->ptr[length]];
        bool is_full = sum > UINT64_MAX / 16;
        if (!digit_plus_one || is_full)
            break;
        sum = sum << 4 | (digit_plus_one - 1);
    }
    *s = str_from(*s, length);
    return sum;
}

bool str_to_hex(struct str s, uint64_t *value) {
    if (!str_eat(&s, "0x"))
        str_eat(&s, "0X");
    struct str rest = s;
    uint64_t sum = str_take_hex(&rest);
    if (rest.len)
        return false;
    *value = sum;
    return s.len > 0;
}

bool str_chop_line_number(struct str *s, uint64_t *number) {
    struct str rest = *s;
    struct str digits = str_take_back(&rest, is_digit);
    if (!digits.len || !str_chop(&rest, ":") || !str_to_u64(digits, number))
        return false;
    *s = rest;
    return true;
}

// The length of the UTF-8 sequence that starts with this byte above ASCII, or 0 if none does.
static size_t sequence_length(uint32_t lead) {
    if (lead < 0xc0)
        return 0;
    if (lead < 0xe0)
        return 2;
    if (lead < 0xf0)
        return 3;
    if (lead < 0xf8)
        return 4;
    return 0;
}

size_t str_decode_utf8(struct str s, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (uint8_t)str_at(s, 0);
    *code_point = code;
    if (code < 0x80)
        return MIN(s.len, 1);
    size_t size = sequence_length(code);
    if (!size)
        return 0;
    code &= 0x7fu >> size; // drops the bits that gave the length
    for (size_t i = 1; i < size; i++) {
        uint8_t next = (uint8_t)str_at(s, i);
        if ((next & ~UTF8_TRAIL_MASK) != UTF8_TRAIL_MARK)
            return 0;
        code = code << UTF8_TRAIL_BITS | (next & UTF8_TRAIL_MASK);
    }
    bool is_overlong = code < smallest[size];
    if (is_overlong || code > LAST_CODE_POINT || is_surrogate(code))
        return 0;
    *code_point = code;
    return size;
}

bool str_is_utf8(struct str s) {
    while (s.len) {
        uint32_t code;
        size_t size = str_decode_utf8(s, &code);
        if (!size)
            return false;
        s = str_from(s, size);
    }
    return true;
}

size_t str_find_opening(struct str s) {
    size_t depth = 0;
    for (size_t i = s.len; i--;) {
        if (s.ptr[i] == ')') {
            depth++;
        } else if (s.ptr[i] == '(') {
            depth--;
            if (depth == 0)
                return i;
        }
    }
    return s.len;
}
