// An event: one unmerged sample with its fields.
#pragma once

#include "model/profile.h"

// Which of an event's optional members are set.
enum {
    HAS_TIME = 1 << 0,
    HAS_PID = 1 << 1,
    HAS_TID = 1 << 2,
    HAS_CPU = 1 << 3,
    HAS_COMM = 1 << 4,
    HAS_WEIGHT = 1 << 5,
};

// Everything in it is borrowed.
struct event {
    struct stack stack; // may be empty
    struct str name;    // may be empty
    unsigned has;
    int64_t time; // in ns
    int64_t pid, tid, cpu;
    struct str comm;
    weight_t weight;
    struct str fields; // the others, as logfmt with a space before each; see field_add
};

// Append " key=value" to an event's fields. A reserved key gets "arg_" in front.
void field_add(struct buf *fields, struct str key, struct str value);
void field_add_number(struct buf *fields, struct str key, weight_t value);

// Appends an event's line.
void event_format(struct buf *out, const struct intern *names, const struct event *event);

struct field {
    struct str key;
    struct str value; // without its quotes
    bool escaped;     // holds backslashes; see field_text
};

enum field_status { FIELD_FOUND, FIELD_END, FIELD_DAMAGED };
#define FIELD_DAMAGED_TEXT                                                                         \
    "the fields are not key=value pairs, with double quotes around values that hold blanks"

// Removes the first field from logfmt text.
enum field_status field_next(struct str *fields, struct field *field);
// A field's value with escapes undone, in `scratch` if there were any.
struct str field_text(const struct field *field, struct buf *scratch);
