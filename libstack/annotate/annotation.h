// Weights by function, source line and instruction: what stackannotate's listings are made from.
#pragma once

#include "annotate/code.h"
#include "base/pattern.h"
#include "model/profile.h"

// A source line with weight, as one listing shows it. Lines of inlined code stand under the line
// that calls them, to any depth.
struct hot_line {
    struct str function; // the one whose line it is, which may be inlined
    struct str file;     // the full path, as far as it is known
    uint64_t line;
    weight_t self;                // what ran here, with the code that is inlined here
    weight_t total;               // the same, with the calls that it makes
    VEC(struct hot_line) inlined; // by file and line
};

// An instruction with weight.
struct hot_address {
    uint64_t address; // as in `struct instruction`, or the offset in the object without a routine
    weight_t self;
    weight_t total; // with the call that it makes; a return address counts for the call before it
};

// One listing: a function as it was compiled, with all that was inlined into it.
struct hot_function {
    struct str name;
    struct str object;             // may be empty
    const struct routine *routine; // NULL if its code cannot be had
    const char *why_no_code;       // then why, as in `struct code_position`
    weight_t self, total;
    VEC(struct hot_line) lines;        // by file and line; empty if none is known
    VEC(struct hot_address) addresses; // in order; empty if none is known
};

// One whole stack with its leaf's place, for a flame graph of spills.
struct placed_stack {
    struct stack names;            // ids in the annotation's `profile`
    const struct routine *routine; // NULL if the leaf's code cannot be had
    uint64_t address;
    weight_t weight;
};

// A place where samples were, or from which they were called: one frame with those inlined into it.
struct site {
    size_t function;  // an index in the annotation's `functions`
    bool has_address; // the instruction is known
    uint64_t address; // as in `struct hot_address`
    // The function and those inlined into it, outermost first. There are none if no line is known.
    const struct source_frame *sources;
    size_t source_count;
};

// Samples that have the same sites.
struct site_path {
    struct stack sites; // indices in the annotation's `sites`, from the root; never empty
    weight_t weight;
};

struct annotation {
    struct profile *profile; // has the names of stacks, and the header with the unit
    struct code_library *library;
    weight_t total;  // of all samples
    bool has_totals; // callers' lines are known, as they are from recordings and not from events
    VEC(struct hot_function) functions; // the heaviest by `self` first
    VEC(struct placed_stack) stacks;    // only if they were asked for
    VEC(struct site) sites;
    VEC(struct site_path) paths; // all that the weights of `functions` are summed from
    struct arena arena;          // owns the sites' sources and the arrays of both kinds of stack
};

// Sums the paths into the functions' weights, lines and addresses, and sorts the functions.
bool annotation_weigh(struct annotation *annotation);

// The functions that the user has chosen, in the order of their listings.
typedef VEC(const struct hot_function *) function_choice;

// Appends, heaviest first, the functions that match a pattern by their own name or by that of one
// that is inlined into them. Without a pattern it appends all, or with `needs_self` those that ran.
bool annotation_choose(const struct annotation *annotation, struct pattern *pattern,
                       bool needs_self, function_choice *choice, struct diag *diag);
