#include "base/str.h"

size_t str_find(struct str s, const char *needle) {
    const char *hit = s.len ? memmem(s.ptr, s.len, needle, strlen(needle)) : NULL;
    return hit ? (size_t)(hit - s.ptr) : s.len;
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
        count += s.ptr[i] == c;
    return count;
}

int str_compare(struct str a, struct str b) {
    int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;
    return order ? order : COMPARE(a.len, b.len);
}

struct str str_basename(struct str path) {
    size_t slash = str_find_last(path, "/");
    return slash < path.len ? str_from(path, slash + 1) : path;
}

bool str_to_u64(struct str s, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < s.len; i++)
        if (!is_digit(s.ptr[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, s.ptr[i] - '0', &sum))
            return false;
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
    for (; length < s->len && values[(uint8_t)s->ptr[length]] && !(sum >> 60); length++)
        sum = sum << 4 | (values[(uint8_t)s->ptr[length]] - 1u);
    *s = str_from(*s, length);
    return sum;
}

bool str_to_hex(struct str s, uint64_t *value) {
    if (!str_eat(&s, "0x"))
        str_eat(&s, "0X");
    struct str rest = s;
    uint64_t sum = str_take_hex(&rest);
    if (!rest.len)
        *value = sum;
    return s.len && !rest.len;
}

size_t str_decode_utf8(struct str s, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (uint8_t)str_at(s, 0);
    *code_point = code;
    if (code < 0x80)
        return s.len > 0;
    if (code < 0xc0 || code >= 0xf8)
        return 0;
    size_t size = 2u + (code >= 0xe0) + (code >= 0xf0);
    code &= 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        uint8_t next = (uint8_t)str_at(s, i);
        if ((next & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (next & 0x3f);
    }
    if (code < smallest[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return 0;
    *code_point = code;
    return size;
}

size_t str_find_opening(struct str s) {
    for (size_t i = s.len, depth = 0; i--;) {
        depth += s.ptr[i] == ')';
        if (s.ptr[i] == '(' && !--depth)
            return i;
    }
    return s.len;
}
