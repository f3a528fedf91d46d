// The part of syntax/json.h that turns scanned values into text and numbers, and text into JSON.
#include "base/unicode.h"
#include "syntax/json.h"

enum {
    UNIT_DIGITS = 4,  // of a \u escape
    SAFE_DIGITS = 18, // any number with so many fits an int64_t
};

static uint32_t take_unit(struct str *text) {
    uint64_t unit = 0;
    str_to_hex(str_upto(*text, UNIT_DIGITS), &unit);
    *text = str_from(*text, UNIT_DIGITS);
    return (uint32_t)unit;
}

// After "\u". Half a surrogate pair is U+FFFD.
static uint32_t take_code_point(struct str *text) {
    uint32_t high = take_unit(text);
    if (!is_surrogate(high))
        return high;
    struct str rest = *text;
    if (!is_high_surrogate(high) || !str_eat(&rest, "\\u"))
        return REPLACEMENT_CHARACTER;
    uint32_t low = take_unit(&rest);
    if (!is_low_surrogate(low))
        return REPLACEMENT_CHARACTER;
    *text = rest;
    return join_surrogates(high, low);
}

// Removes what follows a backslash, and appends what it stands for.
static void undo_escape(struct str *text, struct buf *out) {
    char letter = text->ptr[0];
    *text = str_from(*text, 1);
    size_t control = str_index(STR("bfnrt"), letter);
    if (letter == 'u')
        buf_utf8(out, take_code_point(text));
    else if (control < strlen("bfnrt"))
        buf_char(out, "\b\f\n\r\t"[control]);
    else
        buf_char(out, letter);
}

struct str json_unescape(struct str text, struct buf *scratch) {
    if (str_index(text, '\\') == text.len)
        return text;
    scratch->len = 0;
    for (;;) {
        buf_add(scratch, str_split(&text, '\\'));
        if (!text.len)
            return buf_str(scratch);
        undo_escape(&text, scratch);
    }
}

static struct str without_quotes(struct str value) {
    if (value.len < 2 || value.ptr[0] != '"')
        return value;
    return (struct str){value.ptr + 1, value.len - 2};
}

struct str json_text(struct str value, struct buf *scratch) {
    if (str_at(value, 0) != '"')
        return value;
    return json_unescape(without_quotes(value), scratch);
}

// Removes digits, and appends them to `sum`. Returns how many there were.
static inline size_t take_digits(struct str *text, int64_t *sum) {
    size_t count = 0;
    for (; count < text->len && is_digit(text->ptr[count]); count++)
        *sum = *sum * 10 + (text->ptr[count] - '0');
    *text = str_from(*text, count);
    return count;
}

// Most times are a few digits and at most `places` decimals.
static bool parse_plain(struct str text, int places, int64_t *number) {
    if (text.len + (size_t)places > SAFE_DIGITS || !text.len)
        return false;
    int64_t sum = 0;
    take_digits(&text, &sum);
    str_eat(&text, ".");
    size_t decimals = take_digits(&text, &sum);
    if (text.len || decimals > (size_t)places)
        return false;
    for (size_t place = decimals; place < (size_t)places; place++)
        sum *= 10;
    *number = sum;
    return true;
}

bool json_scaled(struct str value, int places, int64_t *number) {
    value = without_quotes(value);
    if (parse_plain(value, places, number))
        return true;
    weight_t scale = 1;
    for (int place = 0; place < places; place++)
        scale *= 10;
    weight_t exact;
    if (weight_parse(value, &exact) != NUMBER_OK)
        return false;
    if (!weight_scale(exact, scale, WEIGHT_ONE, &exact))
        return false;
    // Half the range is left free, so that two times can be added or subtracted.
    if (weight_abs(exact) > INT64_MAX / 2)
        return false;
    *number = (int64_t)exact;
    return true;
}

static void escape_unit(struct buf *out, uint32_t unit) {
    buf_printf(out, "\\u%04x", (unsigned)unit);
}

static void quote_character(struct buf *out, uint32_t code) {
    if (code == '"' || code == '\\')
        buf_char(out, '\\');
    if (code >= ' ' && code <= '~') {
        buf_char(out, (char)code);
    } else if (code < FIRST_PAIRED_CODE) {
        escape_unit(out, code);
    } else {
        uint32_t bits = code - FIRST_PAIRED_CODE;
        escape_unit(out, FIRST_HIGH_SURROGATE + (bits >> SURROGATE_BITS));
        escape_unit(out, FIRST_LOW_SURROGATE + bits % (1u << SURROGATE_BITS));
    }
}

void json_quote(struct buf *out, struct str text) {
    buf_char(out, '"');
    while (text.len) {
        uint32_t code;
        size_t size = str_decode_utf8(text, &code);
        if (!size)
            code = REPLACEMENT_CHARACTER;
        quote_character(out, code);
        text = str_from(text, MAX(size, 1));
    }
    buf_char(out, '"');
}
