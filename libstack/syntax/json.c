#include "syntax/json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static bool stop(struct json *j, const char *at, enum json_status status) {
    if (!j->status) {
        j->at = at;
        j->status = status == JSON_INVALID && at == j->end ? JSON_CUT : status;
    }
    j->end = j->at;
    return false;
}

static inline char peek(struct json *j) {
    for (; j->at < j->end; j->at++) {
        if (*j->at > ' ' || !is_blank(*j->at))
            return *j->at;
        j->newlines += *j->at == '\n';
    }
    stop(j, j->at, JSON_CUT);
    return '\0';
}

static inline bool expect(struct json *j, char byte) {
    if (peek(j) != byte)
        return stop(j, j->at, JSON_INVALID);
    j->at++;
    return true;
}

char json_peek(struct json *j) {
    return peek(j);
}
bool json_expect(struct json *j, char byte) {
    return expect(j, byte);
}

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

// The length of the valid escape that starts at this backslash, or 0.
static size_t escape_length(const char *at, const char *end) {
    struct str text = str_span(at, end);
    if (text.len > 1 && is_one_of(at[1], "\"\\/bfnrt"))
        return 2;
    size_t length = strlen("\\u0000");
    if (text.len < length || at[1] != 'u')
        return 0;
    return str_all(str_span(at + 2, at + length), is_hex) ? length : 0;
}

// From a special byte that is not the closing quote.
static bool scan_escaped_string(struct json *j, const char *at) {
    for (; at < j->end && *at != '"'; at = find_special(at, j->end)) {
        size_t length = *at == '\\' ? escape_length(at, j->end) : 0;
        if (length) {
            at += length;
            continue;
        }
        // A line's end or a zero is where a file was cut, rather than part of the string.
        if (!j->tolerant || *at == '\n' || !*at)
            return stop(j, at, JSON_INVALID);
        j->needs_mending = true;
        at++;
    }
    if (at == j->end)
        return stop(j, at, JSON_CUT);
    j->at = at + 1;
    return true;
}

static inline bool scan_string(struct json *j) {
    const char *at = find_special(j->at + 1, j->end);
    if (at == j->end || *at != '"')
        return scan_escaped_string(j, at);
    j->at = at + 1;
    return true;
}

static inline bool skip_digits(const char **at, const char *end) {
    const char *start = *at, *next = start;
    while (next < end && is_digit(*next))
        next++;
    *at = next;
    return next > start;
}

// Scans a word, starting at `at`, that C, Python or JavaScript prints for a number not finite.
static bool scan_nonfinite(struct json *j, const char *at) {
    static const char *const words[] = {"Infinity", "inf", "Inf", "INF", "NaN", "nan", "NAN"};
    struct str text = str_span(at, j->end);
    const char *fault = at;
    for (size_t i = 0; j->tolerant && i < sizeof words / sizeof *words; i++) {
        struct str word = str_of(words[i]);
        if (!str_eq(str_upto(text, word.len), str_upto(word, text.len)))
            continue;
        if (text.len < word.len) {
            fault = j->end; // more text may complete it
            continue;
        }
        j->at = at + word.len;
        j->needs_mending = true;
        return true;
    }
    return stop(j, fault, JSON_INVALID);
}

static inline bool scan_number(struct json *j) {
    const char *at = j->at + (*j->at == '-'), *end = j->end;
    if (at < end && *at == '0')
        at++;
    else if (!skip_digits(&at, end))
        return scan_nonfinite(j, at);
    if (at < end && *at == '.') {
        at++;
        if (!skip_digits(&at, end))
            return stop(j, at, JSON_INVALID);
    }
    if (at < end && (*at | 0x20) == 'e') {
        at += at + 1 < end && (at[1] == '+' || at[1] == '-') ? 2 : 1;
        if (!skip_digits(&at, end))
            return stop(j, at, JSON_INVALID);
    }
    j->at = at;
    return true;
}

static bool scan_word(struct json *j, const char *word) {
    for (; *word; word++, j->at++)
        if (j->at == j->end || *j->at != *word)
            return stop(j, j->at, JSON_INVALID);
    return true;
}

static bool scan_literal(struct json *j) {
    struct str text = str_span(j->at, j->end);
    if (str_starts(text, "t"))
        return scan_word(j, "true");
    if (str_starts(text, "f"))
        return scan_word(j, "false");
    if (str_starts(text, "nu"))
        return scan_word(j, "null");
    return scan_nonfinite(j, j->at);
}

static bool scan_container(struct json *j, char bracket) {
    struct str key, value;
    if (!json_enter(j, bracket))
        return false;
    while (bracket == '{' ? json_member(j, &key, &value) : json_element(j, &value))
        continue;
    return !j->status;
}

static inline bool scan_value(struct json *j, struct str *raw) {
    char first = peek(j);
    const char *start = j->at;
    bool ok;
    if (first == '"')
        ok = scan_string(j);
    else if (is_digit(first) || first == '-')
        ok = scan_number(j);
    else if (first == '{' || first == '[')
        ok = scan_container(j, first);
    else
        ok = scan_literal(j);
    *raw = str_span(start, j->at);
    return ok;
}

static inline bool scan_key(struct json *j, struct str *key) {
    if (peek(j) != '"')
        return stop(j, j->at, JSON_INVALID);
    const char *start = j->at + 1;
    if (!scan_string(j))
        return false;
    *key = str_span(start, j->at - 1);
    return expect(j, ':');
}

bool json_value(struct json *j, struct str *raw) {
    return scan_value(j, raw);
}
bool json_key(struct json *j, struct str *key) {
    return scan_key(j, key);
}

bool json_enter(struct json *j, char bracket) {
    if (!expect(j, bracket))
        return false;
    j->fresh = true;
    return ++j->depth <= JSON_MAX_DEPTH || stop(j, j->at, JSON_TOO_DEEP);
}

// Passes the comma before an item, or leaves the container.
static inline bool step(struct json *j, char closing) {
    bool fresh = j->fresh;
    j->fresh = false;
    if (peek(j) != closing)
        return fresh || expect(j, ',');
    j->at++;
    j->depth--;
    return false;
}

bool json_member(struct json *j, struct str *key, struct str *value) {
    return step(j, '}') && scan_key(j, key) && scan_value(j, value);
}
bool json_element(struct json *j, struct str *value) {
    return step(j, ']') && scan_value(j, value);
}

// Appends a string or a number that is not valid as it stands.
static void mend_value(struct buf *out, struct str value) {
    if (str_eat(&value, "\""))
        str_chop(&value, "\"");
    buf_char(out, '"');
    for (size_t i = 0; i < value.len; i++) {
        char byte = value.ptr[i];
        if ((uint8_t)byte < ' ') {
            buf_printf(out, "\\u%04x", (unsigned)byte);
            continue;
        }
        buf_char(out, byte);
        if (byte != '\\')
            continue;
        char next = str_at(value, i + 1);
        if (next == '"' || next == '\\')
            buf_char(out, value.ptr[++i]);
        else
            buf_char(out, '\\');
    }
    buf_char(out, '"');
}

void json_mend(struct buf *out, struct str text) {
    while (text.len) {
        struct json j = json_over(text);
        j.tolerant = true;
        struct str token = str_upto(text, 1);
        bool is_punctuation = is_blank(text.ptr[0]) || is_one_of(text.ptr[0], "{}[],:");
        if (!is_punctuation && !scan_value(&j, &token))
            token = text;
        if (j.needs_mending)
            mend_value(out, token);
        else
            buf_add(out, token);
        text = str_from(text, token.len);
    }
}

struct json json_inside(struct str value, char bracket) {
    struct json j = json_over(value);
    json_enter(&j, bracket);
    return j;
}

struct str json_get(struct str object, const char *key) {
    struct json j = json_inside(object, '{');
    for (struct str name, value; json_member(&j, &name, &value);)
        if (str_is(name, key))
            return value;
    return STR("");
}

static uint32_t take_unit(struct str *text) {
    uint64_t unit = 0;
    str_to_hex(str_upto(*text, 4), &unit);
    *text = str_from(*text, 4);
    return (uint32_t)unit;
}

// After "\u". Half a surrogate pair is U+FFFD.
static uint32_t take_code_point(struct str *text) {
    uint32_t high = take_unit(text);
    if (high >> 11 != 0xd800 >> 11)
        return high;
    struct str rest = *text;
    uint32_t low = str_eat(&rest, "\\u") ? take_unit(&rest) : 0;
    if (high >= 0xdc00 || low >> 10 != 0xdc00 >> 10)
        return 0xfffd;
    *text = rest;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

struct str json_unescape(struct str text, struct buf *scratch) {
    if (str_index(text, '\\') == text.len)
        return text;
    scratch->len = 0;
    for (buf_add(scratch, str_split(&text, '\\')); text.len;
         buf_add(scratch, str_split(&text, '\\'))) {
        char letter = text.ptr[0];
        size_t control = str_index(STR("bfnrt"), letter);
        text = str_from(text, 1);
        if (letter == 'u')
            buf_utf8(scratch, take_code_point(&text));
        else
            buf_char(scratch, (char)(control < strlen("bfnrt") ? "\b\f\n\r\t"[control] : letter));
    }
    return buf_str(scratch);
}

static struct str without_quotes(struct str value) {
    return value.len > 1 && value.ptr[0] == '"' ? (struct str){value.ptr + 1, value.len - 2}
                                                : value;
}

struct str json_text(struct str value, struct buf *scratch) {
    return str_at(value, 0) == '"' ? json_unescape(without_quotes(value), scratch) : value;
}

// Most times are a few digits and at most `places` decimals.
static bool parse_plain(struct str text, int places, int64_t *number) {
    int64_t sum = 0;
    int decimals = -1;
    if (text.len + (size_t)places > 18 || !text.len)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '.' && decimals < 0)
            decimals = 0;
        else if (!is_digit(text.ptr[i]) || (decimals >= 0 && ++decimals > places))
            return false;
        else
            sum = sum * 10 + (text.ptr[i] - '0');
    }
    for (int place = MAX(decimals, 0); place < places; place++)
        sum *= 10;
    *number = sum;
    return true;
}

bool json_scaled(struct str value, int places, int64_t *number) {
    value = without_quotes(value);
    if (parse_plain(value, places, number))
        return true;
    weight_t exact, scale = 1;
    while (places--)
        scale *= 10;
    // Half the range is left free, so that two times can be added or subtracted.
    if (weight_parse(value, &exact) != NUMBER_OK ||
        !weight_scale(exact, scale, WEIGHT_ONE, &exact) || weight_abs(exact) > INT64_MAX / 2)
        return false;
    *number = (int64_t)exact;
    return true;
}

bool json_is_number(struct str text) {
    struct json j = json_over(text);
    return text.len && scan_number(&j) && j.at == j.end;
}

void json_quote(struct buf *out, struct str text) {
    buf_char(out, '"');
    while (text.len) {
        uint32_t code;
        size_t size = str_decode_utf8(text, &code);
        text = str_from(text, MAX(size, 1));
        if (!size)
            code = 0xfffd;
        if (code == '"' || code == '\\')
            buf_char(out, '\\');
        if (code >= ' ' && code <= '~')
            buf_char(out, (char)code);
        else if (code <= 0xffff)
            buf_printf(out, "\\u%04x", (unsigned)code);
        else
            buf_printf(out, "\\u%04x\\u%04x", 0xd800 + ((unsigned)(code - 0x10000) >> 10),
                       0xdc00 + ((unsigned)code & 0x3ff));
    }
    buf_char(out, '"');
}
