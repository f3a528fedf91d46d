// Borrowed runs of bytes, and the small steps that parsers are made of.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Some bytes that belong to someone else. They are not terminated, and may hold NUL. The zero value
// is the empty string.
struct str {
    const char *ptr; // It may be NULL if the length is 0.
    size_t len;      // The length is in bytes.
};

// A string literal as a str.
#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
// The two arguments of printf's "%.*s". It evaluates `s` more than once.
#define STR_ARG(s) (int)(s).len, ((s).len ? (s).ptr : "")
// The bytes of an object, for use as a key.
#define STR_OBJECT(object) ((struct str){(const char *)&(object), sizeof(object)})
// The number of elements in an array.
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
// The smaller and the larger of two numbers. They evaluate one of them twice.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// For portable code that goes into an AVX2 function as well, and for prefetches.
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
// Three-way comparison of two numbers.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Setting this bit turns an ASCII letter to lower case.
enum { ASCII_CASE_BIT = 0x20 };

// Returns whether a byte is a decimal digit. These tests ignore the locale, unlike <ctype.h>.
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Returns whether a byte is an ASCII letter.
static inline bool is_alpha(char c) {
    int lower = c | ASCII_CASE_BIT;
    return lower >= 'a' && lower <= 'z';
}

// Returns whether a byte is a hexadecimal digit, in either case.
static inline bool is_hex(char c) {
    int lower = c | ASCII_CASE_BIT;
    return is_digit(c) || (lower >= 'a' && lower <= 'f');
}

// Returns whether a byte is a letter, a digit or an underscore.
static inline bool is_word(char c) {
    return is_digit(c) || is_alpha(c) || c == '_';
}

// Returns whether a byte is a space, a tab or part of a line ending.
static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

// Returns whether a byte is in a set, which should be a literal. NUL is in none.
static inline bool is_one_of(char c, const char *set) {
    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(set); i++)
        found |= set[i] == c; // folds away for a literal
    return found;
}

// Returns the bytes of a C string. NULL gives the empty string.
static inline struct str str_of(const char *text) {
    return (struct str){text, text ? strlen(text) : 0};
}

// Returns the bytes from one address up to, but without, another.
static inline struct str str_span(const char *from, const char *to) {
    return (struct str){from, (size_t)(to - from)};
}

// Returns the address after the last byte.
static inline const char *str_end(struct str s) {
    return s.len ? s.ptr + s.len : s.ptr;
}

// Returns the first n bytes, or all if there are fewer.
static inline struct str str_upto(struct str s, size_t n) {
    return (struct str){s.ptr, MIN(n, s.len)};
}

// Returns what follows the first n bytes, which may be nothing.
static inline struct str str_from(struct str s, size_t n) {
    if (n < s.len)
        return (struct str){s.ptr + n, s.len - n};
    return (struct str){str_end(s), 0};
}

// Returns the byte at an index, or NUL beyond the end.
static inline char str_at(struct str s, size_t index) {
    return (char)(index < s.len ? s.ptr[index] : '\0');
}

// Returns the last byte, or NUL if there is none.
static inline char str_last(struct str s) {
    return str_at(s, s.len - 1);
}

// Returns whether two strings have the same bytes.
static inline bool str_eq(struct str a, struct str b) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only an empty one has no pointer
    return a.len == b.len && (!a.len || !memcmp(a.ptr, b.ptr, a.len));
}

// Returns whether a string has the same bytes as a C string.
static inline bool str_is(struct str s, const char *text) {
    return str_eq(s, str_of(text));
}

// Returns whether a string starts with a prefix.
static inline bool str_starts(struct str s, const char *prefix) {
    // The size that is compared is the prefix's own, so that a literal needs no call.
    size_t length = strlen(prefix);
    return s.len >= length && str_eq((struct str){s.ptr, length}, (struct str){prefix, length});
}

// Returns whether a string ends with a suffix.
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

// Returns whether there is at least one byte, and all pass the test.
static inline bool str_all(struct str s, bool (*test)(char)) {
    struct str passed = str_take(&s, test);
    return passed.len && !s.len;
}

// Returns a string without the blanks at its end.
static inline struct str str_trim_end(struct str s) {
    str_take_back(&s, is_blank);
    return s;
}

// Returns a string without the blanks at either end.
static inline struct str str_trim(struct str s) {
    str_take(&s, is_blank);
    return str_trim_end(s);
}

// Returns whether a byte is no blank, as a test for str_take.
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

// Returns the index of the first such byte, or the length.
static inline size_t str_index(struct str s, char c) {
    if (!s.len)
        return 0;
    const char *hit = memchr(s.ptr, c, s.len);
    if (!hit)
        return s.len;
    return (size_t)(hit - s.ptr);
}

// Removes and returns what precedes a separator, or everything. The separator goes too.
static inline struct str str_split(struct str *s, char separator) {
    struct str head = {s->ptr, str_index(*s, separator)};
    *s = str_from(*s, head.len + 1);
    return head;
}

// Returns the index of the first occurrence of a needle, or the length.
size_t str_find(struct str s, const char *needle);

// Returns the index of the last occurrence of a needle, or the length.
size_t str_find_last(struct str s, const char *needle);

// Returns whether a needle occurs in a string.
static inline bool str_has(struct str s, const char *needle) {
    return str_find(s, needle) < s.len;
}

// Returns the index of the parenthesis that the last byte closes, or the length.
size_t str_find_opening(struct str s);

// Returns how often a byte occurs.
size_t str_count(struct str s, char c);

// Orders two strings by their unsigned bytes, as strcmp would.
int str_compare(struct str a, struct str b);

// Returns what follows the last slash, or all if there is none.
struct str str_basename(struct str path);

// Removes as many hexadecimal digits as fit a number, which may be none.
uint64_t str_take_hex(struct str *s);

// Parses a string of decimal digits. Returns false if it is anything else, or does not fit.
bool str_to_u64(struct str s, uint64_t *value);

// Does the same, but allows a minus sign.
bool str_to_i64(struct str s, int64_t *value);

// Does the same for hexadecimal digits, with or without "0x".
bool str_to_hex(struct str s, uint64_t *value);

// Removes a final colon and decimal number, as in "app.c:12". Returns false, and changes nothing,
// if the string does not end so.
bool str_chop_line_number(struct str *s, uint64_t *number);

// Decodes the UTF-8 character at the start of s. Returns its length, or 0 if it is not valid.
size_t str_decode_utf8(struct str s, uint32_t *code_point);

// Returns whether all of a string is valid UTF-8.
bool str_is_utf8(struct str s);
