// A JSON scanner that validates, copies nothing, and hands back values as raw spans of the text.
#pragma once

#include "model/weight.h"

// Deeper nesting is refused, since the scanner recurs.
enum { JSON_MAX_DEPTH = 512 };

// How a scan has gone.
enum json_status {
    JSON_OK,       // Nothing has failed.
    JSON_CUT,      // The text ended first: try again with more.
    JSON_INVALID,  // The text is not JSON.
    JSON_TOO_DEEP, // It is nested deeper than JSON_MAX_DEPTH.
};

// A place in some borrowed text. After a failure, `at` is its place, and every function returns
// false. The caller describes the failure.
struct json {
    const char *at;          // This is the next byte to scan.
    const char *end;         // The text ends here.
    enum json_status status; // This tells a failure from the end of a container.
    int depth;               // So many containers are open.
    uint64_t newlines;       // So many have been passed between tokens.
    bool tolerant;           // The scan also accepts what json_mend can put right.
    bool needs_mending;      // Some of that has been passed.
    bool is_valid;           // A strict scan has passed the text, so containers go unchecked.
    bool fresh;              // Nothing has been read from the open container yet.
};

// Returns a strict scanner at the start of a text.
static inline struct json json_over(struct str text) {
    return (struct json){.at = text.ptr, .end = str_end(text)};
}

// Returns the next byte that is not white space, or NUL, with JSON_CUT, at the end.
char json_peek(struct json *j);
// Consumes this byte, or fails.
bool json_expect(struct json *j, char byte);

// Passes a whole value, and sets `raw` to its text.
bool json_value(struct json *j, struct str *raw);

// Passes a member's name and the colon after it. `key` lacks the quotes, but keeps the escapes.
bool json_key(struct json *j, struct str *key);

// Enters an object or array, whose opening bracket is given.
bool json_enter(struct json *j, char bracket);

// Passes the next member of the open object. At its end, leaves it and returns false.
bool json_member(struct json *j, struct str *key, struct str *value);

// Passes the next element of the open array. At its end, leaves it and returns false.
bool json_element(struct json *j, struct str *value);

// Appends text that a tolerant scan has passed, as valid JSON. NaN and the infinities become
// strings. A string with an escape that JSON lacks was never escaped, and keeps its backslashes.
void json_mend(struct buf *out, struct str text);

// The rest, up to json_scaled, are for values that have been scanned before.

// Returns a scanner that is ready to step through a value; there are no steps if the value does not
// start with that bracket.
struct json json_inside(struct str value, char bracket);

// Does the same for a value that a strict scan has passed. The scanner is much faster over nested
// containers, but does not count their newlines.
struct json json_inside_valid(struct str value, char bracket);

// Returns a member's raw value, or the empty string.
struct str json_get(struct str object, const char *key);

// Returns a key or a string's inside with escapes undone, in `scratch` if there are any.
struct str json_unescape(struct str text, struct buf *scratch);

// Returns a string's text, as json_unescape does, or any other value as it stands.
struct str json_text(struct str value, struct buf *scratch);

// Gives a number, quoted or not, times 10^places and rounded. Returns false if the value is no
// number, or is too large.
bool json_scaled(struct str value, int places, int64_t *number);

// Returns whether a text is one number in JSON's syntax, and nothing more.
bool json_is_number(struct str text);

// Appends a string in quotes, as ASCII. Invalid UTF-8 becomes U+FFFD.
void json_quote(struct buf *out, struct str text);
