// The arrows beside an assembly listing, which lead from jumps to their targets.
#pragma once

#include "annotate/code.h"
#include "base/buf.h"

// The most arrows that run side by side.
enum { GUTTER_LANES = 8 };

// A yes or no for each instruction.
typedef VEC(bool) instruction_flags;

// The part of the gutter that is beside one instruction.
struct gutter_row {
    uint8_t lanes[GUTTER_LANES]; // the sides that each cell's lines touch; the innermost first
    bool is_target;              // an arrow ends here
    char stub;                   // '^' or 'v' for a jump that has no arrow; else 0
};

// The zero value is empty.
struct gutter {
    VEC(struct gutter_row) rows; // one for each instruction
    size_t width;                // the number of lanes in use
    bool draws_boxes;            // box-drawing characters take the place of ASCII
};

// Lays out an empty gutter. A jump gets an arrow if both its ends are shown and a lane is free;
// short arrows come first. Returns false if memory runs out.
bool gutter_lay_out(struct gutter *gutter, const instruction_vec *instructions,
                    const instruction_flags *shown);

// Appends the gutter beside an instruction.
void gutter_beside(struct buf *out, const struct gutter *gutter, size_t index);

// Appends the gutter of a row above an instruction, where arrows only pass by.
void gutter_above(struct buf *out, const struct gutter *gutter, size_t index);

// Frees the rows.
void gutter_free(struct gutter *gutter);
