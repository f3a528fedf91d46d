// All that is known about a graph before it is written.
#pragma once

#include "draw/attributes.h"
#include "draw/layout.h"
#include "draw/palette_map.h"
#include "draw/verdicts.h"
#include "model/hot_lines.h"

// A graph that is ready to be written.
struct picture {
    const struct profile *profile;     // This is what is drawn. It is borrowed.
    const struct sample_log *samples;  // These are its samples, or NULL. They are borrowed.
    const struct hot_lines *source;    // These are its source lines, or NULL. They are borrowed.
    const struct style *style;         // This is how it is drawn. It is borrowed.
    struct layout layout;              // This holds the boxes.
    struct verdicts verdicts;          // These are empty unless a diff's noise is known.
    VEC(color_t) colors;               // There is one for each of the profile's names, at its id.
    color_t root_color;                // The root has no name, so its colour is kept apart.
    struct palette_map palette_map;    // This is empty without --cp.
    struct attribute_table attributes; // This is empty without --nameattr.
    const char *title;                 // This is the style's title, or else a default.
    const char *unit;                  // This says what the weights count, and is never NULL.
    double top;                        // The frames start this many pixels from the top edge.
    double ruler_top;                  // A chart's ruler starts this many pixels from that edge.
    double notes_top; // The footer ends, and a diff's notes start, this far from that edge.
    double height;    // The whole picture is this many pixels high.
};

// Starts an empty picture. What it is given must outlast it.
void picture_init(struct picture *picture, const struct profile *profile,
                  const struct sample_log *samples, const struct style *style);
// Lays the profile out and colours it. Updates the palette map's file, if the style names one.
bool picture_prepare(struct picture *picture, struct diag *diag);
// Frees what the picture holds, even after a failure to prepare it.
void picture_free(struct picture *picture);

// Returns whether the picture is a flame chart in real time.
static inline bool picture_is_timed(const struct picture *picture) {
    return picture->style->is_chart && picture->samples;
}

// Returns a weight, no larger than the picture's total, times the style's factor.
weight_t picture_scaled(const struct picture *picture, weight_t weight);
// Returns a box's name, with any mark such as _[k]. The root is called "all".
struct str picture_box_name(const struct picture *picture, const struct box *box);
