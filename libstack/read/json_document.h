// Reads the JSON formats that must be in memory whole, because their tables may come in any order.
#pragma once

#include "base/damage.h"
#include "collect/collector.h"
#include "syntax/json.h"

// The most members that a format can ask for.
enum { MOST_DOCUMENT_KEYS = 12 };

// One object at the top of an input. Files that were joined by cat have several.
struct json_document {
    struct collector *collector;
    struct damage damage;                   // of the whole input, by byte offsets
    const char *start;                      // the input's first byte
    struct str members[MOST_DOCUMENT_KEYS]; // the raw value for each key, or the empty string
};

// A format of such objects.
struct json_format {
    const char *const *keys;                 // the members that it wants
    size_t key_count;                        // at most MOST_DOCUMENT_KEYS
    bool (*read)(struct json_document *doc); // the reader of one object, which is valid JSON
};

// Reads every object of an input, and reports the damage.
bool json_read_documents(struct input *in, struct collector *collector,
                         const struct json_format *format);

// Passes an object, and stores the raw value for each key. An absent or null member is empty.
// Returns false if no whole object comes next.
bool json_pick(struct json *j, const char *const *keys, size_t count, struct str *values);

// Steps to the next element of an open array without passing it, so that it is scanned only once.
// At the array's end, leaves it and returns false.
bool json_next(struct json *j);

// Counts a damaged record at `place`, which is a part of the document. Fails under --strict.
bool json_note_damage(struct json_document *doc, struct str place, const char *fault);

// Describes a fault that leaves nothing to read, and returns false.
bool json_refuse(const struct json_document *doc, const char *fault);
