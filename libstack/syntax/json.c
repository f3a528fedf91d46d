#include "syntax/json.h"

#include <assert.h>

#include "syntax/json_strides.h"

// Records the first failure, and returns false. The text then ends there, so later calls fail too.
static bool stop(struct json *j, const char *at, enum json_status status) {
    if (!j->status) {
        j->at = at;
        j->status = status;
        if (status == JSON_INVALID && at == j->end)
            j->status = JSON_CUT;
    }
    j->end = j->at;
    return false;
}

static inline char peek(struct json *j) {
    for (; j->at < j->end; j->at++) {
        if (*j->at > ' ' || !is_blank(*j->at))
            return *j->at;
        if (*j->at == '\n')
            j->newlines++;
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

// The length of the valid escape that starts at this backslash, or 0.
static size_t escape_length(const char *at, const char *end) {
    struct str text = str_span(at, end);
    if (text.len > 1 && is_one_of(at[1], "\"\\/bfnrt"))
        return 2;
    size_t length = strlen("\\u0000");
    if (text.len < length || at[1] != 'u')
        return 0;
    if (!str_all(str_span(at + 2, at + length), is_hex))
        return 0;
    return length;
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
    const char *start = *at;
    const char *next = start;
    while (next < end && is_digit(*next))
        next++;
    *at = next;
    return next > start;
}

// Scans a word, starting at `at`, that C, Python or JavaScript prints for a number not finite.
static bool scan_nonfinite(struct json *j, const char *at) {
    static const char *const words[] = {"Infinity", "inf", "Inf", "INF", "NaN", "nan", "NAN"};
    if (!j->tolerant)
        return stop(j, at, JSON_INVALID);
    struct str text = str_span(at, j->end);
    const char *fault = at;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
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
    const char *at = j->at;
    const char *end = j->end;
    if (*at == '-')
        at++;
    if (at < end && *at == '0')
        at++;
    else if (!skip_digits(&at, end))
        return scan_nonfinite(j, at);
    if (at < end && *at == '.') {
        at++;
        if (!skip_digits(&at, end))
            return stop(j, at, JSON_INVALID);
    }
    if (at < end && (*at | ASCII_CASE_BIT) == 'e') {
        at++;
        if (at < end && is_one_of(*at, "+-"))
            at++;
        if (!skip_digits(&at, end))
            return stop(j, at, JSON_INVALID);
    }
    j->at = at;
    return true;
}

static bool scan_word(struct json *j, const char *word) {
    for (; *word; word++) {
        if (j->at == j->end || *j->at != *word)
            return stop(j, j->at, JSON_INVALID);
        j->at++;
    }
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

// Passes a container that is known to be valid, by matching its brackets.
static bool skip_container(struct json *j) {
    int depth = 0;
    do {
        j->at = find_structure(j->at, j->end);
        if (j->at == j->end)
            return stop(j, j->at, JSON_CUT);
        if (*j->at == '"') {
            scan_string(j);
            continue;
        }
        depth += is_one_of(*j->at, "[{") ? 1 : -1;
        j->at++;
    } while (depth);
    return true;
}

static bool scan_container(struct json *j, char bracket) {
    if (j->is_valid)
        return skip_container(j);
    if (!json_enter(j, bracket))
        return false;
    struct str key;
    struct str value;
    if (bracket == '{') {
        while (json_member(j, &key, &value))
            continue;
    } else {
        while (json_element(j, &value))
            skip_plain_numbers(j);
    }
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
    assert(bracket == '{' || bracket == '[');
    if (!expect(j, bracket))
        return false;
    j->fresh = true;
    j->depth++;
    if (j->depth > JSON_MAX_DEPTH)
        return stop(j, j->at, JSON_TOO_DEEP);
    return true;
}

// Passes the comma before an item, or leaves the container.
static inline bool step(struct json *j, char closing) {
    bool fresh = j->fresh;
    j->fresh = false;
    if (peek(j) == closing) {
        j->at++;
        j->depth--;
        return false;
    }
    if (fresh)
        return true;
    return expect(j, ',');
}

bool json_member(struct json *j, struct str *key, struct str *value) {
    return step(j, '}') && scan_key(j, key) && scan_value(j, value);
}

bool json_element(struct json *j, struct str *value) {
    if (j->is_valid && take_short_number(j, value))
        return true;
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

struct json json_inside_valid(struct str value, char bracket) {
    struct json j = json_inside(value, bracket);
    j.is_valid = true;
    return j;
}

struct str json_get(struct str object, const char *key) {
    struct json j = json_inside(object, '{');
    struct str name;
    struct str value;
    while (json_member(&j, &name, &value))
        if (str_is(name, key))
            return value;
    return STR("");
}

bool json_is_number(struct str text) {
    if (!text.len)
        return false;
    struct json j = json_over(text);
    return scan_number(&j) && j.at == j.end;
}
