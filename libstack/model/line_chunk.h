// Parses a chunk of folded, diff or event text. Each thread has a chunk of its own.
#pragma once

#include "model/splitter.h"
#include "model/stack.h"
#include "model/weight.h"

// A line that has a stack. What it points to belongs to its chunk.
struct stack_line {
    uint64_t number;    // its place in the input, from 1
    struct stack stack; // the ids of the profile's names; may be empty

    bool is_event;     // it has fields, and no weights of its own
    struct str fields; // of an event: what follows the tab

    weight_t weight;      // of a folded line: its last number
    bool has_before;      // another number precedes that one, so the line may be a diff's
    weight_t before;      // that number, in which the leaf's name still ends unless `runs` is set
    const weight_t *runs; // under "# runs:", a weight for each of the profile's columns; else NULL
};

// What a line that is not blank turned out to be.
enum parsed_kind {
    PARSED_STACK,      // a folded line or an event
    PARSED_COMMENT,    // `fields` has what follows its '#'
    PARSED_NO_WEIGHT,  // it does not end in a number
    PARSED_TOO_HEAVY,  // its weight is out of range
    PARSED_TOO_NARROW, // it has fewer weights than "# runs:" says
};

// A line of any kind.
struct parsed_line {
    enum parsed_kind kind;  // tells which members of `line` are set
    bool is_wide;           // under "# runs:", its leaf ends in yet another number
    struct stack_line line; // numbered within the chunk
};

// The zero value is empty. A chunk is filled, parsed and published again and again.
struct line_chunk {
    struct buf text; // whole lines, which the caller puts here
    size_t width;    // set by the caller too: the weights that "# runs:" gives a line, or 0

    VEC(struct parsed_line) lines; // those that are not blank
    uint64_t line_count;           // of all its lines
    bool has_tab_in_stack;         // a line so far had a tab, but was no event
    VEC(weight_t) runs;            // the weights of all its stacks, if `width` is set
    struct splitter splitter;      // holds the frames of all its stacks
};

// Looks through the comments with which the text starts. The first valid "# runs:" sets `width`,
// if that is still 0. Returns whether anything but comments follows.
bool line_chunk_scan_head(const struct line_chunk *chunk, size_t *width);

// Fills `lines`, but not yet their frames or runs. Returns false if memory runs out.
bool line_chunk_parse(struct line_chunk *chunk);

// Completes the lines, with the ids that their frames have in `names`. Returns false if memory
// runs out.
bool line_chunk_publish(struct line_chunk *chunk, struct intern *names);

// Frees what a chunk holds.
void line_chunk_free(struct line_chunk *chunk);
