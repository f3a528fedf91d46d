// Borrowed runs of bytes, and the small steps that parsers are made of.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Not terminated, and may hold NUL. The zero value is the empty string.
struct str {
    const char *ptr;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
// The two arguments of printf's "%.*s". It evaluates `s` more than once.
#define STR_ARG(s) (int)(s).len, ((s).len ? (s).ptr : "")
// The bytes of an object, for use as a key.
#define STR_OBJECT(object) ((struct str){(const char *)&(object), sizeof(object)})
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// For portable code that goes into an AVX2 function as well, and for prefetches.
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
// Three-way comparison of two numbers.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// These ignore the locale, unlike <ctype.h>.
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
static inline bool is_alpha(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
static inline bool is_hex(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}
static inline bool is_word(char c) {
    return is_digit(c) || is_alpha(c) || c == '_';
}
static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}
static inline bool is_one_of(char c, const char *set) {

    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(set); i++)
        found |= set[i] == c; // folds away for a literal
    return found;
}

static inline struct str str_of(const char *text) {
    return (struct str){text, text ? strlen(text) : 0};
}
static inline struct str str_span(const char *from, const char *to) {
    return (struct str){from, (size_t)(to - from)};
}
static inline const char *str_end(struct str s) {
    return s.len ? s.ptr + s.len : s.ptr;
}

// The first n bytes, or all if there are fewer.
static inline struct str str_upto(struct str s, size_t n) {
    return (struct str){s.ptr, MIN(n, s.len)};
}

// What follows the first n bytes.
static inline struct str str_from(struct str s, size_t n) {
    return n < s.len ? (struct str){s.ptr + n, s.len - n} : (struct str){str_end(s), 0};
}

// The byte at an index, or NUL beyond the end.
static inline char str_at(struct str s, size_t index) {
    return (char)(index < s.len ? s.ptr[index] : '\0');
}
static inline char str_last(struct str s) {
    return str_at(s, s.len - 1);
}

static inline bool str_eq(struct str a, struct str b) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only an empty one has no pointer
    return a.len == b.len && (!a.len || !memcmp(a.ptr, b.ptr, a.len));
}
static inline bool str_is(struct str s, const char *text) {
    return str_eq(s, str_of(text));
}
static inline bool str_starts(struct str s, const char *prefix) {
    return str_is(str_upto(s, strlen(prefix)), prefix);
}
static inline bool str_ends(struct str s, const char *suffix) {
    return s.len >= strlen(suffix) && str_is(str_from(s, s.len - strlen(suffix)), suffix);
}

// Removes a prefix, if it is there.
static inline bool str_eat(struct str *s, const char *prefix) {
    if (!str_starts(*s, prefix))
        return false;
    *s = str_from(*s, strlen(prefix));
    return true;
}

// Removes a suffix, if it is there.
static inline bool str_chop(struct str *s, const char *suffix) {
    if (!str_ends(*s, suffix))
        return false;
    s->len -= strlen(suffix);
    return true;
}

// Removes and returns the leading bytes that pass a test.
static inline struct str str_take(struct str *s, bool (*test)(char)) {
    size_t n = 0;
    while (n < s->len && test(s->ptr[n]))
        n++;
    struct str taken = {s->ptr, n};
    *s = str_from(*s, n);
    return taken;
}

// Removes and returns the trailing bytes that pass a test.
static inline struct str str_take_back(struct str *s, bool (*test)(char)) {
    struct str whole = *s;
    while (s->len && test(s->ptr[s->len - 1]))
        s->len--;
    return str_from(whole, s->len);
}

// True if there is at least one byte and all pass the test.
static inline bool str_all(struct str s, bool (*test)(char)) {
    return str_take(&s, test).len && !s.len;
}

static inline struct str str_trim_end(struct str s) {
    str_take_back(&s, is_blank);
    return s;
}
static inline struct str str_trim(struct str s) {
    str_take(&s, is_blank);
    return str_trim_end(s);
}
static inline bool is_not_blank(char c) {
    return !is_blank(c);
}

// Removes and returns the first blank-delimited word.
static inline struct str str_word(struct str *s) {
    str_take(s, is_blank);
    return str_take(s, is_not_blank);
}

// Removes and returns the last blank-delimited word.
static inline struct str str_word_back(struct str *s) {
    str_take_back(s, is_blank);
    return str_take_back(s, is_not_blank);
}

// The index of the first such byte, or the length.
static inline size_t str_index(struct str s, char c) {
    const char *hit = s.len ? memchr(s.ptr, c, s.len) : NULL;
    return hit ? (size_t)(hit - s.ptr) : s.len;
}

// Removes and returns what precedes a separator, or everything. The separator goes too.
static inline struct str str_split(struct str *s, char separator) {
    struct str head = {s->ptr, str_index(*s, separator)};
    *s = str_from(*s, head.len + 1);
    return head;
}

// The index of the first or last occurrence, or the length.
size_t str_find(struct str s, const char *needle);
size_t str_find_last(struct str s, const char *needle);
static inline bool str_has(struct str s, const char *needle) {
    return str_find(s, needle) < s.len;
}

// The index of the parenthesis that the last byte closes, or the length.
size_t str_find_opening(struct str s);

size_t str_count(struct str s, char c);
int str_compare(struct str a, struct str b);
struct str str_basename(struct str path);

// Removes as many hexadecimal digits as fit a number, which may be none.
uint64_t str_take_hex(struct str *s);

// These accept nothing but a whole number that fits.
bool str_to_u64(struct str s, uint64_t *value);
bool str_to_i64(struct str s, int64_t *value);
bool str_to_hex(struct str s, uint64_t *value); // "0x" is optional

// The length of the valid UTF-8 sequence at the start of s, or 0 if there is none.
size_t str_decode_utf8(struct str s, uint32_t *code_point);
