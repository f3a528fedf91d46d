// Which events and fields an input has: for --list, and for messages.
#pragma once

#include "base/output.h"
#include "model/event.h"

struct census_entry {
    uint32_t event, field; // ids of names; the field is NO_ID in the event's own entry
    uint64_t count;
    struct str example;
};

// The zero value is empty.
struct census {
    struct intern events, fields, pairs;
    VEC(struct census_entry) entries; // by pair
    struct arena examples;
};

// Counts an event, given its fields as logfmt. With `brief`, only notes its name.
bool census_count(struct census *census, struct str event, struct str fields, bool brief);
// Appends a list of names, shortened if it is long.
void census_name_all(const struct intern *names, struct buf *out);
bool census_write(const struct census *census, struct output *out);
void census_free(struct census *census);
