// Decides what each stack weighs. A mode says which events count, and the weigher weighs them.
#pragma once

#include "model/folded.h"
#include "weigh/census.h"
#include "weigh/expr.h"

enum { MOST_LISTED_FIELDS = 8 };

struct field_list {
    struct str names[MOST_LISTED_FIELDS];
    int slots[MOST_LISTED_FIELDS];
    size_t count;
};

struct weigh_options {
    const struct mode *mode;       // NULL weighs each event by itself
    const char *by, *where, *unit; // may be NULL
    struct field_list roots, leaves, keys;
    struct str first, second; // the events that a mode pairs; | separates alternatives
    bool peak, list;
    enum diff_mode diff;
    int threads;
};

// The slots that every weigher has.
enum { SLOT_EVENT, SLOT_WEIGHT };

struct weigher {
    struct weigh_options *options;
    struct diag *diag;
    struct profile *profile;
    struct slots slots;
    struct expr by, where;
    void *state; // the mode's

    struct record record; // the current event's fields
    const char *input_name;
    uint64_t line;
    id_vec frames;
    struct buf scratch;
    struct census census;
    struct buf first_event, other_event; // of those whose own weights are added up
    bool has_periods;                    // or they are only counted
    uint64_t events, folded_lines, diff_lines, rejected;
    struct left_out {
        uint64_t count, line;
        const char *input_name;
        int slot;
    } left_out[OUTCOME_OVERFLOW]; // by outcome
};

struct mode {
    const char *option;
    const char *unit;  // of its weights, unless --by changes them; may be NULL
    size_t state_size; // starts as zeros
    bool (*start)(struct weigher *w);
    bool (*accept)(struct weigher *w, struct stack stack); // the event in w->record
    bool (*finish)(struct weigher *w);
    void (*release)(void *state);
};

extern const struct mode off_cpu_mode, wall_mode, between_mode, live_mode;

// Compiles the options. A failure here is bad usage.
bool weigher_start(struct weigher *w, struct weigh_options *options, struct profile *profile,
                   struct diag *diag);
bool weigher_read(struct weigher *w, struct input *in);
// Reports what was left out. Fails if the input could not answer.
bool weigher_finish(struct weigher *w);
void weigher_free(struct weigher *w);

// For modes:

// Gives a field a slot. `required` fields are an error if no event has them.
bool weigher_want(struct weigher *w, struct str name, bool required, int *slot);
// Counts the current event as left out for the lack of a field.
bool weigher_lacks(struct weigher *w, int slot);
// Reads a field that must be a number; `found` is cleared, and the event counted, if it is not.
bool weigher_number(struct weigher *w, int slot, weight_t *number, bool *found);
// Makes a length of time the current record's `weight` and `duration`.
bool weigher_set_duration(struct weigher *w, weight_t ns);
// Applies --where, --by, --root and --leaf to the current record. If it is taken, its frames are
// in w->frames. `leaf` is a last frame to add, or NULL.
bool weigher_assess(struct weigher *w, struct stack stack, const char *leaf, weight_t *weight,
                    bool *taken);
// The same, and adds it to the profile.
bool weigher_add(struct weigher *w, struct stack stack, const char *leaf);
// Fails, naming the events that the input has and what it would need.
bool weigher_cannot_answer(struct weigher *w, const char *lack, const char *cure);
