// The steps of the JSON scanner that look at 16 bytes at once. Only json.c includes this.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "syntax/json.h"

// The next quote, backslash or control byte. Every x86-64 has SSE2.
static inline const char *find_special(const char *at, const char *end) {
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)at);
        __m128i special = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        __m128i control =
            _mm_cmpeq_epi8(_mm_and_si128(bytes, _mm_set1_epi8(~0x1f)), _mm_setzero_si128());
        int hits = _mm_movemask_epi8(_mm_or_si128(special, control));
        if (hits)
            return at + __builtin_ctz((unsigned)hits);
    }
#endif
    while (at < end && *at != '"' && *at != '\\' && (uint8_t)*at >= ' ')
        at++;
    return at;
}

#ifdef __SSE2__
// Returns a bit for each of 16 bytes, which is set if the byte is the given one.
static inline unsigned bits_of(__m128i bytes, char byte) {
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

// Of 16 bytes that start with a comma, returns how many are commas and numbers such as 12 or 0.5,
// up to a further comma.
static inline int plain_numbers_length(const char *at) {
    __m128i bytes = _mm_loadu_si128((const void *)at);
    __m128i in_range = _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('0' - 1)),
                                     _mm_cmplt_epi8(bytes, _mm_set1_epi8('9' + 1)));
    unsigned digits = (unsigned)_mm_movemask_epi8(in_range);
    unsigned commas = bits_of(bytes, ',');
    unsigned points = bits_of(bytes, '.');
    unsigned marks = commas | points;

    unsigned faults = ~(digits | marks);
    faults |= marks & (marks << 1);                                // no digit between marks
    faults |= digits & (commas << 2) & (bits_of(bytes, '0') << 1); // a leading zero
    faults |= points & (digits + (points << 1)); // a second point, to which the sum carries
    unsigned before_fault = (faults & -faults) - 1;
    return 31 - __builtin_clz(commas & before_fault);
}

// Passes further elements of an array while they are plain numbers. Profiles hold little else.
static inline void skip_plain_numbers(struct json *j) {
    const char *at = j->at;
    while (j->end - at >= 16 && *at == ',') {
        int length = plain_numbers_length(at);
        if (!length)
            break;
        at += length;
    }
    j->at = at;
}
#else
static inline void skip_plain_numbers(struct json *j) {
    (void)j;
}
#endif

// The next quote, bracket or brace.
static inline const char *find_structure(const char *at, const char *end) {
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)at);
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(ASCII_CASE_BIT)); // brackets to braces
        __m128i braces = _mm_or_si128(_mm_cmpeq_epi8(folded, _mm_set1_epi8('{')),
                                      _mm_cmpeq_epi8(folded, _mm_set1_epi8('}')));
        int hits =
            _mm_movemask_epi8(_mm_or_si128(braces, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))));
        if (hits)
            return at + __builtin_ctz((unsigned)hits);
    }
#endif
    while (at < end && !is_one_of(*at, "\"[]{}"))
        at++;
    return at;
}

// Passes a comma and a number in valid text, if the number is short.
static inline bool take_short_number(struct json *j, struct str *value) {
#ifdef __SSE2__
    if (j->end - j->at <= 16 || *j->at != ',' || !is_digit(j->at[1]))
        return false;
    const char *start = j->at + 1;
    __m128i bytes = _mm_loadu_si128((const void *)start);
    unsigned ends = bits_of(bytes, ',') | bits_of(bytes, ']');
    if (!ends)
        return false;
    const char *end = start + __builtin_ctz(ends);
    if (!is_digit(end[-1])) // white space follows the number
        return false;
    *value = str_span(start, end);
    j->at = end;
    return true;
#else
    (void)j;
    (void)value;
    return false;
#endif
}
