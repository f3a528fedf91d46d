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

bool str_to_hex(struct str s, uint64_t *value) {
    if (!str_eat(&s, "0x"))
        str_eat(&s, "0X");
    uint64_t sum = 0;
    for (size_t i = 0; i < s.len; i++) {
        if (!is_hex(s.ptr[i]) || sum >> 60)
            return false;
        sum = sum << 4 | hex_value(s.ptr[i]);
    }
    *value = sum;
    return s.len > 0;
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
