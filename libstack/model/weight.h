// Exact weights: integers up to 2^64-1 with nine decimal places, of either sign.
#pragma once

#include "base/buf.h"

// In billionths.
__extension__ typedef __int128 weight_t;
__extension__ typedef unsigned __int128 uweight_t;

#define WEIGHT_ONE ((weight_t)1000000000)
#define WEIGHT_MAX (((weight_t)UINT64_MAX + 1) * WEIGHT_ONE - 1)
#define WEIGHT_LIMIT_TEXT "the limit of 18446744073709551615"

enum number_status { NUMBER_OK, NUMBER_INVALID, NUMBER_TOO_LARGE };

static inline weight_t weight_abs(weight_t w) {
    return w < 0 ? -w : w;
}
static inline bool weight_fits(weight_t w) {
    return w >= -WEIGHT_MAX && w <= WEIGHT_MAX;
}
static inline double weight_to_double(weight_t w) {
    return (double)w / (double)WEIGHT_ONE;
}
static inline double weight_percent(weight_t part, weight_t whole) {
    return whole ? 100 * (double)part / (double)whole : 0;
}

// A running sum may pass the limit and come back, so that order never matters: check the result
// with weight_fits. Far beyond the limit it sticks.
static inline void weight_add(weight_t *sum, weight_t w) {
    const weight_t stuck = (weight_t)1 << 125;
    if (weight_abs(*sum) < stuck)
        *sum += w;
}

// Decimal, with optional sign, fraction and exponent. Further places round half to even.
enum number_status weight_parse(struct str text, weight_t *w);
// The same, or hexadecimal after "0x".
enum number_status weight_parse_field(struct str text, weight_t *w);

// a * b / divisor, rounded half to even. False if that does not fit, or the divisor is 0.
bool weight_scale(weight_t a, weight_t b, weight_t divisor, weight_t *result);

// Returns a sum divided by a count above zero, rounded to the nearest billionth.
weight_t weight_mean(weight_t sum, size_t count);

void weight_format(struct buf *out, weight_t w);         // 1234.5
void weight_format_grouped(struct buf *out, weight_t w); // 1,234.5
// "1.20 s" or "4.0 MiB" for the units that scale; for others, the grouped number alone.
void weight_format_human(struct buf *out, weight_t w, const char *unit);
bool unit_scales(const char *unit);
