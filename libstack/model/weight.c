#include "model/weight.h"

#include <math.h>

enum { PLACES = 9, LARGEST_EXPONENT = 1000000000 };

struct decimal {
    struct str whole, fraction;
    int64_t exponent;
};

static bool eat_sign(struct str *text) {
    if (str_eat(text, "-"))
        return true;
    str_eat(text, "+");
    return false;
}

static bool split_decimal(struct str text, struct decimal *d) {
    *d = (struct decimal){.whole = str_take(&text, is_digit)};
    if (str_eat(&text, "."))
        d->fraction = str_take(&text, is_digit);
    if (str_eat(&text, "e") || str_eat(&text, "E")) {
        bool negative = eat_sign(&text);
        struct str digits = str_take(&text, is_digit);
        if (!digits.len)
            return false;
        if (!str_to_i64(digits, &d->exponent) || d->exponent > LARGEST_EXPONENT)
            d->exponent = LARGEST_EXPONENT;
        if (negative)
            d->exponent = -d->exponent;
    }
    return !text.len && d->whole.len + d->fraction.len;
}

static int digit_at(const struct decimal *d, int64_t index) {
    size_t at = (size_t)index;
    if (index < 0 || at >= d->whole.len + d->fraction.len)
        return 0;
    return (at < d->whole.len ? d->whole.ptr[at] : d->fraction.ptr[at - d->whole.len]) - '0';
}

static bool decimal_to_weight(const struct decimal *d, weight_t *w) {
    int64_t digits = (int64_t)(d->whole.len + d->fraction.len);
    int64_t kept = (int64_t)d->whole.len + d->exponent + PLACES;
    weight_t sum = 0;
    for (int64_t i = 0; i < kept && (i < digits || sum); i++)
        if ((sum = sum * 10 + digit_at(d, i)) > WEIGHT_MAX)
            return false;
    int first_dropped = digit_at(d, kept);
    bool above_half = first_dropped > 5;
    for (int64_t i = kept + 1; first_dropped == 5 && i < digits; i++)
        above_half |= digit_at(d, i) != 0;
    *w = sum + (above_half || (first_dropped == 5 && sum % 2));
    return *w <= WEIGHT_MAX;
}

enum number_status weight_parse(struct str text, weight_t *w) {
    uint64_t whole;
    if (str_to_u64(text, &whole)) {
        *w = whole * WEIGHT_ONE;
        return NUMBER_OK;
    }
    bool negative = eat_sign(&text);
    struct decimal decimal;
    if (!split_decimal(text, &decimal))
        return NUMBER_INVALID;
    if (!decimal_to_weight(&decimal, w))
        return NUMBER_TOO_LARGE;
    if (negative)
        *w = -*w;
    return NUMBER_OK;
}

enum number_status weight_parse_field(struct str text, weight_t *w) {
    struct str digits = text;
    bool negative = eat_sign(&digits);
    if (!str_eat(&digits, "0x") && !str_eat(&digits, "0X"))
        return weight_parse(text, w);
    uint64_t value;
    if (!str_all(digits, is_hex))
        return NUMBER_INVALID;
    if (!str_to_hex(digits, &value))
        return NUMBER_TOO_LARGE;
    *w = value * (negative ? -WEIGHT_ONE : WEIGHT_ONE);
    return NUMBER_OK;
}

// Long multiplication, a bit of b at a time, dividing as it goes: the product needs 188 bits.
static bool divide_wide_product(uweight_t a, uweight_t b, uweight_t divisor, uweight_t *quotient,
                                uweight_t *remainder) {
    uweight_t a_quotient = a / divisor, a_remainder = a % divisor, q = 0, r = 0;
    for (int bit = 127; bit >= 0; bit--) {
        q = 2 * q + (b >> bit & 1 ? a_quotient : 0);
        r = 2 * r + (b >> bit & 1 ? a_remainder : 0);
        for (; r >= divisor; r -= divisor)
            q++;
        if (q > WEIGHT_MAX)
            return false;
    }
    *quotient = q;
    *remainder = r;
    return true;
}

bool weight_scale(weight_t a, weight_t b, weight_t divisor, weight_t *result) {
    uweight_t x = (uweight_t)weight_abs(a), y = (uweight_t)weight_abs(b),
              d = (uweight_t)weight_abs(divisor);
    uweight_t product, quotient, remainder;
    if (!d)
        return false;
    if (!__builtin_mul_overflow(x, y, &product)) {
        quotient = product / d;
        remainder = product - quotient * d;
    } else if (!divide_wide_product(x, y, d, &quotient, &remainder)) {
        return false;
    }
    quotient += 2 * remainder > d || (2 * remainder == d && quotient % 2);
    if (quotient > WEIGHT_MAX)
        return false;
    *result = ((a < 0) ^ (b < 0) ^ (divisor < 0)) ? -(weight_t)quotient : (weight_t)quotient;
    return true;
}

weight_t weight_mean(weight_t sum, size_t count) {
    weight_t mean = (weight_abs(sum) + (weight_t)(count / 2)) / (weight_t)count;
    return sum < 0 ? -mean : mean;
}

static void add_grouped(struct buf *out, uint64_t value) {
    if (value < 1000) {
        buf_u64(out, value);
        return;
    }
    add_grouped(out, value / 1000);
    buf_char(out, ',');
    for (uint64_t place = 100; place; place /= 10)
        buf_char(out, (char)('0' + value / place % 10));
}

static void format_with(struct buf *out, weight_t w, void (*add_whole)(struct buf *, uint64_t)) {
    const uint64_t one = WEIGHT_ONE;
    weight_t size = weight_abs(w);
    uint64_t whole = size <= UINT64_MAX ? (uint64_t)size / one : (uint64_t)(size / one);
    uint64_t fraction = (uint64_t)(size - whole * WEIGHT_ONE) % one;
    if (w < 0)
        buf_char(out, '-');
    add_whole(out, whole);
    if (fraction)
        buf_char(out, '.');
    for (uint64_t place = one / 10; fraction && place; fraction %= place, place /= 10)
        buf_char(out, (char)('0' + fraction / place));
}

void weight_format(struct buf *out, weight_t w) {
    format_with(out, w, buf_u64);
}
void weight_format_grouped(struct buf *out, weight_t w) {
    format_with(out, w, add_grouped);
}

static const char *const time_units[] = {"ns", "us", "ms", "s"};

static int time_unit_index(const char *unit) {
    for (int i = 0; unit && i < (int)COUNT_OF(time_units); i++)
        if (!strcmp(unit, time_units[i]))
            return i;
    return -1;
}

bool unit_scales(const char *unit) {
    return time_unit_index(unit) >= 0 || (unit && !strcmp(unit, "bytes"));
}

// Three significant digits.
static void format_time(struct buf *out, double value, int index) {
    for (; value != 0 && fabs(value) < 1 && index > 0; index--)
        value *= 1000;
    for (; fabs(value) >= 999.5 && index + 1 < (int)COUNT_OF(time_units); index++)
        value /= 1000;
    int places = (fabs(value) < 9.995) + (fabs(value) < 99.95);
    if (value == floor(value) && (index == 0 || value == 0))
        places = 0;
    buf_printf(out, "%.*f %s", places, value, time_units[index]);
}

static void format_bytes(struct buf *out, double value) {
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t index = 0;
    for (; fabs(value) >= 1023.95 && index + 1 < COUNT_OF(names); index++)
        value /= 1024;
    buf_printf(out, "%.*f %s", index || value != floor(value), value, names[index]);
}

void weight_format_human(struct buf *out, weight_t w, const char *unit) {
    if (!unit_scales(unit))
        weight_format_grouped(out, w);
    else if (time_unit_index(unit) >= 0)
        format_time(out, weight_to_double(w), time_unit_index(unit));
    else
        format_bytes(out, weight_to_double(w));
}
