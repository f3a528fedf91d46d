// The formats that we know, whether or not we read them, and the signs by which they are known.
// The rows are in format_list.h. Nothing here refers to a reader, so every tool can link it.
#pragma once

#include "base/str.h"

// The ways to describe what a format's files look like.
enum sign_kind {
    SIGN_NONE,      // ends a row's signs
    SIGN_MAGIC,     // these bytes stand at an offset
    SIGN_XML_ROOT,  // the root element has this name; "*" is any name
    SIGN_JSON_KEYS, // the document has all of these keys; see json_keys.h
    SIGN_LINES,     // each of these patterns matches a line; see sign.h
    SIGN_HINT,      // the same, but it is not sure, and only stands in for a reader's sniffer
};

// One feature that is enough to tell a format.
struct sign {
    // How to interpret `text`.
    enum sign_kind kind;
    // The bytes, the name, the keys separated by spaces, or the patterns separated by newlines.
    struct str text;
    // Where in the file magic bytes stand.
    size_t offset;
};

enum { MOST_SIGNS = 12 };

// One row of the table.
struct format {
    // The name for --format, or NULL if the format cannot be asked for.
    const char *name;
    // Another name that --format accepts, or NULL.
    const char *alias;
    // What a file is called in a message, after "this is".
    const char *description;
    // How to get a file that we read, or NULL if we read this one.
    const char *cure;
    // Whether files may hold any bytes. Other formats are not tried on binary data.
    bool is_binary;
    // Any one of these tells the format.
    struct sign signs[MOST_SIGNS];
};

// The number of rows in the table.
enum {
    FORMAT_COUNT = 0
#define FORMAT(...) +1 // NOLINT(bugprone-macro-parentheses): the rows make one sum
#include "model/format_list.h"
#undef FORMAT
};

// The table, in order of trial. Its last row is our own text.
extern const struct format formats[FORMAT_COUNT];

// Returns the row of folded text and events.
static inline const struct format *own_format(void) {
    return &formats[FORMAT_COUNT - 1];
}

// Returns the format with this name or alias, or NULL.
const struct format *format_named(const char *name);
