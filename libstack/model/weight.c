#include "model/weight.h"

#include <assert.h>
#include <math.h>

enum { PLACES = 9, LARGEST_EXPONENT = 1000000000 };

// A number without its sign, as it is written.
struct decimal {
    struct str whole;    // the digits before the point
    struct str fraction; // and those after it
    int64_t exponent;
};

// Removes a sign, and returns whether it was a minus.
static bool eat_sign(struct str *text) {
    if (str_eat(text, "-"))
        return true;
    str_eat(text, "+");
    return false;
}

static bool take_exponent(struct str *text, int64_t *exponent) {
    bool negative = eat_sign(text);
    struct str digits = str_take(text, is_digit);
    if (!digits.len)
        return false;
    if (!str_to_i64(digits, exponent) || *exponent > LARGEST_EXPONENT)
        *exponent = LARGEST_EXPONENT;
    if (negative)
        *exponent = -*exponent;
    return true;
}

static int64_t digit_count(const struct decimal *d) {
    return (int64_t)(d->whole.len + d->fraction.len);
}

static bool split_decimal(struct str text, struct decimal *d) {
    *d = (struct decimal){.whole = str_take(&text, is_digit)};
    if (str_eat(&text, "."))
        d->fraction = str_take(&text, is_digit);
    if (is_one_of(str_at(text, 0), "eE")) {
        text = str_from(text, 1);
        if (!take_exponent(&text, &d->exponent))
            return false;
    }
    return !text.len && digit_count(d) > 0;
}

// Returns a digit, counting as if there were no point. Zeros surround the written ones.
static int digit_at(const struct decimal *d, int64_t index) {
    if (index < 0 || index >= digit_count(d))
        return 0;
    size_t at = (size_t)index;
    if (at < d->whole.len)
        return d->whole.ptr[at] - '0';
    return d->fraction.ptr[at - d->whole.len] - '0';
}

// Returns whether `value`, which the first `kept` digits make, rounds up. A half rounds to even.
static bool rounds_up(const struct decimal *d, int64_t kept, weight_t value) {
    int first_dropped = digit_at(d, kept);
    if (first_dropped != 5)
        return first_dropped > 5;
    for (int64_t i = kept + 1; i < digit_count(d); i++)
        if (digit_at(d, i) != 0)
            return true;
    return value % 2 == 1;
}

// Returns false if the number is too large.
static bool decimal_to_weight(const struct decimal *d, weight_t *w) {
    int64_t kept = (int64_t)d->whole.len + d->exponent + PLACES;
    weight_t value = 0;
    for (int64_t i = 0; i < kept; i++) {
        // Zero stays zero, however large its exponent is.
        if (i >= digit_count(d) && value == 0)
            break;
        value = value * 10 + digit_at(d, i);
        if (value > WEIGHT_MAX)
            return false;
    }
    if (rounds_up(d, kept, value))
        value++;
    *w = value;
    return value <= WEIGHT_MAX;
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

struct division {
    uweight_t quotient;
    uweight_t remainder;
};

// Long multiplication, a bit of b at a time, dividing as it goes: the product needs 188 bits.
// Returns false if the quotient is too large for a weight.
static bool divide_wide_product(uweight_t a, uweight_t b, uweight_t divisor,
                                struct division *result) {
    const struct division of_a = {a / divisor, a % divisor};
    const uweight_t highest_bit = (uweight_t)1 << 127;
    struct division sum = {0};
    for (uweight_t bit = highest_bit; bit; bit >>= 1) {
        sum.quotient *= 2;
        sum.remainder *= 2;
        if (b & bit) {
            sum.quotient += of_a.quotient;
            sum.remainder += of_a.remainder;
        }
        while (sum.remainder >= divisor) {
            sum.remainder -= divisor;
            sum.quotient++;
        }
        if (sum.quotient > WEIGHT_MAX)
            return false;
    }
    *result = sum;
    return true;
}

static bool divide_product(uweight_t a, uweight_t b, uweight_t divisor, struct division *result) {
    uweight_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return divide_wide_product(a, b, divisor, result);
    result->quotient = product / divisor;
    result->remainder = product - result->quotient * divisor;
    return true;
}

static uweight_t round_half_to_even(struct division division, uweight_t divisor) {
    uweight_t doubled = 2 * division.remainder;
    bool is_odd = division.quotient % 2 == 1;
    if (doubled > divisor || (doubled == divisor && is_odd))
        return division.quotient + 1;
    return division.quotient;
}

static uweight_t magnitude(weight_t w) {
    return (uweight_t)weight_abs(w);
}

bool weight_scale(weight_t a, weight_t b, weight_t divisor, weight_t *result) {
    if (!divisor)
        return false;
    struct division division;
    if (!divide_product(magnitude(a), magnitude(b), magnitude(divisor), &division))
        return false;
    uweight_t quotient = round_half_to_even(division, magnitude(divisor));
    if (quotient > WEIGHT_MAX)
        return false;
    bool product_is_negative = (a < 0) != (b < 0);
    *result = (weight_t)quotient;
    if (product_is_negative != (divisor < 0))
        *result = -*result;
    return true;
}

weight_t weight_mean(weight_t sum, size_t count) {
    assert(count > 0);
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
    // Dividing 64 bits is much faster, and nearly always enough.
    uint64_t whole = size <= UINT64_MAX ? (uint64_t)size / one : (uint64_t)(size / one);
    uint64_t fraction = (uint64_t)(size - whole * WEIGHT_ONE) % one;
    if (w < 0)
        buf_char(out, '-');
    add_whole(out, whole);
    if (fraction)
        buf_char(out, '.');
    for (uint64_t place = one / 10; fraction && place; place /= 10) {
        buf_char(out, (char)('0' + fraction / place));
        fraction %= place;
    }
}

void weight_format(struct buf *out, weight_t w) {
    format_with(out, w, buf_u64);
}

void weight_format_grouped(struct buf *out, weight_t w) {
    format_with(out, w, add_grouped);
}

static const char *const time_units[] = {"ns", "us", "ms", "s"};

// Returns the place of a unit, which may be NULL, in time_units; or -1.
static int time_unit_index(const char *unit) {
    for (int i = 0; i < (int)COUNT_OF(time_units); i++)
        if (str_is(str_of(unit), time_units[i]))
            return i;
    return -1;
}

bool unit_scales(const char *unit) {
    return time_unit_index(unit) >= 0 || str_is(str_of(unit), "bytes");
}

// Returns the decimal places that give a time three significant digits.
static int time_places(double value, int index) {
    bool is_whole_ns = index == 0 && value == floor(value);
    if (is_whole_ns || value == 0)
        return 0;
    if (fabs(value) < 9.995)
        return 2;
    if (fabs(value) < 99.95)
        return 1;
    return 0;
}

static void format_time(struct buf *out, double value, int index) {
    while (value != 0 && fabs(value) < 1 && index > 0) {
        value *= 1000;
        index--;
    }
    while (fabs(value) >= 999.5 && index + 1 < (int)COUNT_OF(time_units)) {
        value /= 1000;
        index++;
    }
    buf_printf(out, "%.*f %s", time_places(value, index), value, time_units[index]);
}

static void format_bytes(struct buf *out, double value) {
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t index = 0;
    while (fabs(value) >= 1023.95 && index + 1 < COUNT_OF(names)) {
        value /= 1024;
        index++;
    }
    bool is_whole_bytes = index == 0 && value == floor(value);
    buf_printf(out, "%.*f %s", is_whole_bytes ? 0 : 1, value, names[index]);
}

void weight_format_human(struct buf *out, weight_t w, const char *unit) {
    if (!unit_scales(unit))
        weight_format_grouped(out, w);
    else if (time_unit_index(unit) >= 0)
        format_time(out, weight_to_double(w), time_unit_index(unit));
    else
        format_bytes(out, weight_to_double(w));
}
