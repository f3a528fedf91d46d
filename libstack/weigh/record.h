// The fields of an event that the user's options mention. Each such name has a slot.
#pragma once

#include <assert.h>

#include "model/event.h"

// A set of slots is the bits of a uint64_t, so there can be no more than this.
enum { MOST_SLOTS = 64 };

// Stands where there is no slot.
enum { NO_SLOT = -1 };

// A field that is of interest.
struct slot {
    struct str name; // This is borrowed.
    bool required;   // The user named it, so some event must have it.
};

// All the fields of interest. The zero value is empty.
struct slots {
    struct slot at[MOST_SLOTS]; // A slot's number is its index here.
    size_t count;               // So many are in use.
    uint64_t seen;              // This is the set of those that some event had.
};

// One event's values, by slot. The zero value is empty.
struct record {
    uint64_t present;               // This is the set of slots that have a value.
    struct str values[MOST_SLOTS];  // These are borrowed from the input, or from `scratch`.
    struct buf scratch[MOST_SLOTS]; // These hold values that are not in the input as they stand.
};

// Returns the set that holds just this slot.
static inline uint64_t slot_bit(int slot) {
    assert(slot >= 0 && slot < MOST_SLOTS);
    return UINT64_C(1) << slot;
}

// Returns the slot for a name, whose text must last, or NO_SLOT if there is no room.
int slots_add(struct slots *slots, struct str name, bool required);

// Tells whether the event has the field.
static inline bool record_has(const struct record *record, int slot) {
    return (record->present & slot_bit(slot)) != 0;
}

// Returns the field's text, which is empty if the field is absent.
static inline struct str record_text(const struct record *record, int slot) {
    if (!record_has(record, slot))
        return STR("");
    return record->values[slot];
}

// Replaces the record's values with those in `fields`, and tells whether that text is logfmt.
bool record_parse(struct record *record, const struct slots *slots, struct str fields);

// Gives a field a value. Returns false if memory ran out.
bool record_set_number(struct record *record, int slot, weight_t number);

// Tells whether the field is present and a number, and if so sets `number`.
bool record_number(const struct record *record, int slot, weight_t *number);

// Appends the record in a form that outlives the input's buffer.
void record_pack(const struct record *record, struct buf *packed);

// Lays packed fields over the record's own. The record then borrows from `packed`.
void record_unpack(struct record *record, struct str packed);

// Frees what the record holds.
void record_free(struct record *record);
