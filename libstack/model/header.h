// What the comments at the head of folded, diff and event text say about the weights.
#pragma once

#include "base/diag.h"
#include "model/weight.h"

// The most runs that one side of a diff can have.
enum { MAX_RUNS = 10000 };

// What to tell the user of diffs that cannot be merged.
#define SCALES_DIFFER_TEXT                                                                         \
    "these diffs were not scaled alike, so they do not add up; merge the profiles of each side "   \
    "first, and then run stackdiff -n"
#define RUNS_MERGE_TEXT "a diff of runs merges only with diffs of as many runs; give it by itself"

// A value for each side of a diff. A plain profile uses only `after`.
struct sides {
    weight_t before; // for the old profile
    weight_t after;  // for the new one
};

// Which side of a diff a plain input gives, if any.
enum diff_side { SIDE_NONE, SIDE_BEFORE, SIDE_AFTER };

// How many weights a stack has on each side of a diff. Both are 0, or neither is.
struct runs {
    size_t before; // of the old profile
    size_t after;  // of the new one
};

// The zero value states nothing.
struct profile_header {
    char *unit;          // "# unit:", which the header owns; or NULL
    bool unit_is_option; // that unit is the argument of --unit
    struct sides period; // "# period:", the mean weight of one sample; 0 where it is not known
    weight_t scale;      // "# scaled:", by which the weights before were multiplied; or 0
    struct runs runs;    // "# runs:"; or zeros
};

// Returns whether two counts of runs are the same.
static inline bool runs_equal(struct runs a, struct runs b) {
    return a.before == b.before && a.after == b.after;
}

// Parses what follows "# runs:". Returns zeros unless that is two counts from 1 to MAX_RUNS.
struct runs runs_parse(struct str text);

// Makes `header`, which must be empty, state what one comment does. `comment` is the text after
// the '#'; a single period holds for both sides. Comments of other kinds state nothing. Numbers
// that cannot be right are a failure, and words in their place get a warning. Here and below,
// `place` starts the message.
bool profile_header_parse(struct profile_header *header, struct str comment, const char *place,
                          struct diag *diag);

// Adds what `other` states. The larger period is kept. Fails if the two state different units,
// scales or runs.
bool profile_header_merge(struct profile_header *header, const struct profile_header *other,
                          const char *place, struct diag *diag);

// States a unit, unless `unit` is empty. Fails if the header has another.
bool profile_header_set_unit(struct profile_header *header, struct str unit, const char *place,
                             struct diag *diag);

// Appends a comment for each thing that is stated. Only a diff has two periods, a scale or runs.
void profile_header_format(struct buf *out, const struct profile_header *header, bool is_diff);

// Frees the unit, and leaves the header empty.
void profile_header_free(struct profile_header *header);
