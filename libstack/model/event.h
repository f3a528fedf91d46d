// An event: one unmerged sample with its fields.
#pragma once

#include "model/profile.h"
#include "model/stack_writer.h"

// Which of an event's optional members are set.
enum {
    HAS_TIME = 1 << 0,
    HAS_PID = 1 << 1,
    HAS_TID = 1 << 2,
    HAS_CPU = 1 << 3,
    HAS_COMM = 1 << 4,
    HAS_WEIGHT = 1 << 5,
};

// One sample, or a record such as a context switch. All that it points to is borrowed.
struct event {
    struct stack stack; // Where it happened. A record without a stack has an empty one.
    struct str name;    // Its kind, such as "cpu-clock". This is empty if the input names none.
    unsigned has;       // The HAS_ flags of the members below that are set.
    int64_t time;       // When it happened, in ns.
    int64_t pid;        // The id of its process.
    int64_t tid;        // The id of its thread.
    int64_t cpu;        // The number of the CPU that it ran on.
    struct str comm;    // The name of its thread.
    weight_t weight;    // What the profiler recorded for it, such as the period.
    uint64_t merged;    // How many samples the profiler merged into it, for --count; 0 is as 1.
    struct str fields;  // All other fields, as field_add writes them.
};

// Appends " key=value" to an event's fields. A reserved key gets "arg_" in front.
void field_add(struct buf *fields, struct str key, struct str value);
// Does the same for a number.
void field_add_number(struct buf *fields, struct str key, weight_t value);

// What event_format keeps from one event to the next. The zero value is ready.
struct event_writer {
    // A stack is most like the one before it in the same thread. Threads share these by their ids.
    struct stack_writer by_thread[16];
};

// Frees what a writer holds.
void event_writer_free(struct event_writer *writer);

// Appends an event's line, with its newline. `names` has the names of its frames.
void event_format(struct event_writer *writer, struct buf *out, const struct intern *names,
                  const struct event *event);

// One key=value pair. It points into the text that it was read from.
struct field {
    struct str key;   // What precedes the '='.
    struct str value; // What follows it, without quotes.
    bool escaped;     // The value holds backslashes, which field_text undoes.
};

// The result of looking for another field.
enum field_status { FIELD_FOUND, FIELD_END, FIELD_DAMAGED };

// What to tell the user of FIELD_DAMAGED.
#define FIELD_DAMAGED_TEXT                                                                         \
    "the fields are not key=value pairs, with double quotes around values that hold blanks"
// The cure for an input of events in which nearly every line is damaged.
#define EVENTS_CURE_TEXT "each event is a stack, a tab, and fields such as weight=12"
// The failure when --diff is given for events.
#define EVENTS_ARE_NO_DIFF_TEXT                                                                    \
    "these are events, which are never a diff; leave out --diff, or run stackdiff on two files"

// Removes the first field from `fields`, and stores it in `field` if the result is FIELD_FOUND.
enum field_status field_next(struct str *fields, struct field *field);
// Finds a whole number among an event's fields that are not standard. Returns false if it has none.
bool event_find_integer(const struct event *event, const char *key, int64_t *value);
// Returns a field's value with its escapes undone. If there were any, the text is in `scratch`.
struct str field_text(const struct field *field, struct buf *scratch);
