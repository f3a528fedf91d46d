// Reads the project's own text, line by line and on several threads: folded stacks and events.
#pragma once

#include "base/damage.h"
#include "model/profile.h"

struct stack_line {
    uint64_t number;
    struct stack stack; // may be empty

    bool is_event;
    struct str fields; // of an event: what follows the tab
    weight_t weight;   // of a folded line: its last number
    bool has_before;   // another number precedes that one; the leaf's name still ends in it
    weight_t before;
    const weight_t *runs; // under "# runs:", all its weights, and none is in the name; else NULL
};

struct line_reader {
    struct profile *profile; // takes the names and the unit
    int threads;
    bool ignores_unit;   // the weights will not be used, so "# unit:" says nothing
    bool never_diff;     // the user says that a number before the weight belongs to the name
    enum diff_side side; // the side of a diff that the input gives, which takes its period
    bool (*accept)(struct line_reader *reader, const struct stack_line *line);
    bool (*pause)(
        struct line_reader *reader); // before input may have to be waited for; may be NULL
    void *context;

    struct damage damage; // `accept` counts a line as good, or notes its fault
    bool declared_folded; // the input said "# format: folded"
};

bool lines_read(struct line_reader *reader, struct input *in);

// What a line is by its shape alone. Blank lines and comments are neither.
bool line_is_comment(struct str line);
bool line_is_folded(struct str line);
bool line_is_event(struct str line);

// Whether every whole line at the start of an input is as our tools write them. A name may look
// like the start of any other format, so this outweighs their signatures.
bool lines_are_ours(struct str head);

// Splits "NAME NUMBER". False, with nothing changed, if the name does not end in a number.
bool name_split_number(struct str *name, weight_t *number);
