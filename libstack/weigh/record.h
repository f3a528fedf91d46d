// The fields of an event that the user's options mention. Each such name has a slot.
#pragma once

#include "model/event.h"

enum { MOST_SLOTS = 64 };

struct slot {
    struct str name;
    bool required; // the user named it, so some event must have it
};

struct slots {
    struct slot at[MOST_SLOTS];
    size_t count;
    uint64_t seen; // a bit for each that some event had
};

// The slot for a name, whose text must last. -1 if there is no room.
int slots_add(struct slots *slots, struct str name, bool required);

struct record {
    uint64_t present; // a bit for each slot
    struct str values[MOST_SLOTS];
    struct buf scratch[MOST_SLOTS]; // for values that are not in the input as they stand
};

static inline bool record_has(const struct record *record, int slot) {
    return record->present >> slot & 1;
}
// Empty if the field is absent.
static inline struct str record_text(const struct record *record, int slot) {
    return record_has(record, slot) ? record->values[slot] : STR("");
}

// False if the text is not logfmt.
bool record_parse(struct record *record, const struct slots *slots, struct str fields);
bool record_set_number(struct record *record, int slot, weight_t number);
bool record_number(const struct record *record, int slot, weight_t *number);

// Appends the record in a form that outlives the input's buffer.
void record_pack(const struct record *record, struct buf *packed);
// Lays packed fields over the record's own.
void record_unpack(struct record *record, struct str packed);
void record_free(struct record *record);
