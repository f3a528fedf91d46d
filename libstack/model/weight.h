// Exact weights: integers up to 2^64-1 with nine decimal places, of either sign.
#pragma once

#include "base/buf.h"

// A weight in billionths, and its unsigned counterpart.
__extension__ typedef __int128 weight_t;
__extension__ typedef unsigned __int128 uweight_t;

// The weight 1, the largest weight, and how messages name that limit.
#define WEIGHT_ONE ((weight_t)1000000000)
#define WEIGHT_MAX (((weight_t)UINT64_MAX + 1) * WEIGHT_ONE - 1)
#define WEIGHT_LIMIT_TEXT "the limit of 18446744073709551615"

// How parsing a number went.
enum number_status { NUMBER_OK, NUMBER_INVALID, NUMBER_TOO_LARGE };

// Returns a weight without its sign.
static inline weight_t weight_abs(weight_t w) {
    return w < 0 ? -w : w;
}

// Returns whether a weight is within the limit, so that it can be written and read again.
static inline bool weight_fits(weight_t w) {
    return w >= -WEIGHT_MAX && w <= WEIGHT_MAX;
}

// Returns the number that a weight stands for, as nearly as a double can.
static inline double weight_to_double(weight_t w) {
    return (double)w / (double)WEIGHT_ONE;
}

// Returns `part` as a percentage of `whole`, or 0 if `whole` is 0.
static inline double weight_percent(weight_t part, weight_t whole) {
    return whole ? 100 * (double)part / (double)whole : 0;
}

// Adds to a sum. A running sum may pass the limit and come back, so that order never matters: check
// the result with weight_fits. Far beyond the limit it sticks.
static inline void weight_add(weight_t *sum, weight_t w) {
    const weight_t stuck = (weight_t)1 << 125;
    if (weight_abs(*sum) < stuck)
        *sum += w;
}

// Parses a decimal number, with optional sign, fraction and exponent. Further places round half to
// even.
enum number_status weight_parse(struct str text, weight_t *w);
// Parses the same, or a hexadecimal number after "0x".
enum number_status weight_parse_field(struct str text, weight_t *w);

// Computes a * b / divisor, rounded half to even. Returns false if that does not fit, or the
// divisor is 0.
bool weight_scale(weight_t a, weight_t b, weight_t divisor, weight_t *result);

// Returns a sum divided by a count above zero, rounded to the nearest billionth.
weight_t weight_mean(weight_t sum, size_t count);

// Appends a weight exactly, as in 1234.5.
void weight_format(struct buf *out, weight_t w);
// Appends a weight exactly, with commas, as in 1,234.5.
void weight_format_grouped(struct buf *out, weight_t w);
// Appends "1.20 s" or "4.0 MiB" for the units that scale, and else the number with commas alone.
void weight_format_human(struct buf *out, weight_t w, const char *unit);
// Returns whether a unit, which may be NULL, is one of time or "bytes".
bool unit_scales(const char *unit);
