// Which events and fields an input has: for --list, and for messages.
#pragma once

#include "base/output.h"
#include "model/event.h"

// One row of --list: a kind of event, or one of its fields.
struct census_entry {
    uint32_t event;     // This is an id in the census's `events`.
    uint32_t field;     // This is an id in its `fields`, or NO_ID in the event's own entry.
    uint64_t count;     // It has occurred so many times.
    struct str example; // This is the start of its first value, and is terminated.
};

// The events and fields so far. The zero value is empty.
struct census {
    struct intern events;             // These are the names of events.
    struct intern fields;             // These are the names of fields.
    struct intern pairs;              // A key is the id of an event and that of a field.
    VEC(struct census_entry) entries; // These are indexed by the id of the pair.
    struct arena examples;            // This holds the entries' examples.
};

// Counts an event, given its fields as logfmt. With `brief`, it only notes the event's name.
// Returns false if memory ran out.
bool census_count(struct census *census, struct str event, struct str fields, bool brief);

// Appends a list of names, shortened if it is long.
void census_name_all(const struct intern *names, struct buf *out);

// Writes the table of --list. Returns false on failure.
bool census_write(const struct census *census, struct output *out);

// Frees what the census holds.
void census_free(struct census *census);
