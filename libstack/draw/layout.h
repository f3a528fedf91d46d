// Turns a profile into the boxes that are wide enough to draw.
#pragma once

#include "draw/style.h"
#include "model/tree.h"

// A browser takes seconds to parse more static frames than this, and the viewer has them all.
enum { DEEPEST_BESIDE_VIEWER = 20000 };

struct box {
    uint32_t name;   // NO_ID for the root
    uint32_t depth;  // 0 for the root
    double x, width; // in pixels
    weight_t weight, before;
    weight_t self, self_before; // only in a diff
};

struct layout {
    struct tree tree;      // the stacks that have weight
    VEC(struct box) boxes; // parents before children; the root is first
    uint32_t depth;        // of the deepest box
    bool is_cut;           // at DEEPEST_BESIDE_VIEWER
    struct amounts total;  // its size is what the full width stands for
};

// Leaves out stacks whose weight is negative, with a warning. Fails if nothing has weight.
bool layout_build(struct layout *layout, const struct profile *profile, const struct style *style,
                  struct diag *diag);
void layout_free(struct layout *layout);
