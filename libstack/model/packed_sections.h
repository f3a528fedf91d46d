// The sections that follow the rows in version 2 of the profile inside an SVG.
//
// To add one, give it a tag in packed.h, its data a member of struct packed_contents, and a row in
// the table of packed_sections.c. A reader passes over the tags that it does not know.
#pragma once

#include "model/packed.h"

// What the writer of a section may refer to. All of it is borrowed.
struct packed_context {
    const struct tree *tree;                // the rows, in the order in which they are written
    const struct packed_contents *contents; // what else is to be written
    weight_t step;                          // divides every weight
};

// Returns whether the contents call for any section, and so for version 2.
bool packed_has_sections(const struct packed_contents *contents);
// Returns the largest step that divides `step` and all the weights in the sections.
weight_t packed_sections_step(const struct packed_contents *contents, weight_t step);
// Appends each section that is called for, with its tag and length. Fails for lack of memory.
bool packed_add_sections(struct buf *out, const struct packed_context *context);
