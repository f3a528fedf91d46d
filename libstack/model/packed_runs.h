// The section of an SVG's profile that holds a diff's header, and the weights of its runs.
#pragma once

#include "model/packed_samples.h"

// What the section holds. The zero value stands for a profile without it.
struct packed_runs {
    bool is_present;              // the section has been taken
    struct profile_header header; // without the unit, which every profile has
    VEC(weight_t) weights;        // row after row, one for each run; empty without "# runs:"
};

// Returns whether a profile needs the section.
bool packed_runs_are_needed(const struct profile *profile);
// Appends the body of the section.
void packed_runs_add(struct buf *out, const struct tree *tree);

// Takes the body of the section, and checks that the rows have the means of the runs.
bool packed_runs_take(struct packed_runs *runs, struct packed_source *source,
                      const packed_row_vec *rows);
// Returns the weights of a row's runs, or NULL if there are none.
const weight_t *packed_runs_of_row(const struct packed_runs *runs, size_t row);
// Frees the weights.
void packed_runs_free(struct packed_runs *runs);
