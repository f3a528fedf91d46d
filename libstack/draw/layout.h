// Turns a profile into the boxes that are wide enough to draw.
#pragma once

#include "draw/style.h"
#include "model/tree.h"

// A browser takes seconds to parse more static frames than this, and the viewer has them all.
enum { DEEPEST_BESIDE_VIEWER = 20000 };

// One frame of the picture.
struct box {
    uint32_t name;        // This is an id in the profile's names, or NO_ID for the root.
    uint32_t depth;       // The root's is 0.
    uint32_t row;         // The top row of the picture is 0.
    double x;             // The left edge lies this many pixels from the picture's.
    double width;         // This is in pixels.
    weight_t weight;      // This includes the weight of all that the frame calls.
    weight_t before;      // This is the same for a diff's first side.
    weight_t self;        // This is the frame's own weight. It is set only in a diff.
    weight_t self_before; // This is the same for a diff's first side.
    struct branch branch; // Its stacks in the layout's tree. A chart in real time has none.
    double start;         // In a chart in real time, it begins this many ns after the first sample.
    double end;           // There it ends this many ns after that sample.
};

// The rows that one thread has in a chart in real time.
struct band {
    uint32_t thread; // An index into the log's threads.
    uint32_t row;    // The first of its rows, which holds its name.
};

// The boxes of a picture. The zero value is ready for layout_build.
struct layout {
    struct tree tree;       // This holds the stacks that have weight.
    VEC(struct box) boxes;  // Parents come before their children, so the root is first.
    uint32_t rows;          // The picture has this many rows.
    bool is_cut;            // Frames beyond DEEPEST_BESIDE_VIEWER were left out.
    struct amounts total;   // The full width stands for its size, except in real time.
    double extent;          // In a chart in real time, the full width stands for this many ns.
    VEC(struct band) bands; // There, each thread with a box has one of these.
};

// Places the boxes of a profile, which must outlast the layout. Leaves out stacks whose weight is
// negative, with a warning. Fails if nothing has weight.
bool layout_build(struct layout *layout, const struct profile *profile, const struct style *style,
                  struct diag *diag);
// Frees what the layout holds, even after a failed build.
void layout_free(struct layout *layout);

// The failure when nothing has weight.
#define NOTHING_TO_DRAW_TEXT                                                                       \
    "no stack weighs more than zero, so there is nothing to draw; check the metric"

// Fails if a total, or its product with the style's factor, is out of range.
bool layout_check_total(weight_t total, const struct style *style, struct diag *diag);
// Returns how many pixels wide a box must be to be drawn.
double layout_min_pixels(const struct style *style);
// Returns the greatest depth at which boxes are drawn.
uint32_t layout_deepest(const struct style *style);
