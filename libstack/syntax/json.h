// A JSON scanner that validates, copies nothing, and hands back values as raw spans of the text.
#pragma once

#include "model/weight.h"

enum { JSON_MAX_DEPTH = 512 };

enum json_status {
    JSON_OK,
    JSON_CUT, // the text ended first: try again with more
    JSON_INVALID,
    JSON_TOO_DEEP,
};

// After a failure, `at` is its place, and every function returns false.
struct json {
    const char *at, *end;
    enum json_status status;
    int depth;
    uint64_t newlines;  // passed so far
    bool tolerant;      // also accept what json_mend can put right
    bool needs_mending; // some of that has been passed
    bool fresh;         // nothing has been read from the open container yet
};

static inline struct json json_over(struct str text) {
    return (struct json){.at = text.ptr, .end = str_end(text)};
}

// The next byte that is not white space, or NUL, with JSON_CUT, at the end.
char json_peek(struct json *j);
// Consumes this byte, or fails.
bool json_expect(struct json *j, char byte);
bool json_value(struct json *j, struct str *raw);
// A member's name, without its quotes but with its escapes, and the colon after it.
bool json_key(struct json *j, struct str *key);

// Enters an object or array, whose opening bracket is given. The next two then step through it,
// and return false at its end.
bool json_enter(struct json *j, char bracket);
bool json_member(struct json *j, struct str *key, struct str *value);
bool json_element(struct json *j, struct str *value);

// Appends text that a tolerant scan has passed, as valid JSON. NaN and the infinities become
// strings. A string with an escape that JSON lacks was never escaped, and keeps its backslashes.
void json_mend(struct buf *out, struct str text);

// For values that have been scanned before:

// Ready to step through a value; there are no steps if it is not of that kind.
struct json json_inside(struct str value, char bracket);
// A member's value, or the empty string.
struct str json_get(struct str object, const char *key);
// A key or a string's inside, with escapes undone, in `scratch` if there are any.
struct str json_unescape(struct str text, struct buf *scratch);
// A string's text, or any other value as it stands.
struct str json_text(struct str value, struct buf *scratch);
// A number, quoted or not, times 10^places and rounded.
bool json_scaled(struct str value, int places, int64_t *number);
bool json_is_number(struct str text);

// Appends a string in quotes, as ASCII. Invalid UTF-8 becomes U+FFFD.
void json_quote(struct buf *out, struct str text);
