// How a differential graph shows change: colours, words and a legend.
#pragma once

#include "draw/picture.h"

// Returns the colour for a box's change: orange-red against blue, which readers with any common
// colour blindness can tell apart. viewer/colors.js has the same scale.
color_t change_color(const struct picture *picture, const struct box *box);

// Appends the part of a frame's title that follows its weight and share.
void change_describe(struct buf *out, const struct picture *picture, const struct box *box);
// Appends the key to the colours, which goes in the picture's bottom right corner, and the
// notes under it.
void change_add_legend(struct buf *out, const struct picture *picture);
// Returns how many pixels those notes take. Only a diff with known noise or a scale has any.
double change_notes_height(const struct picture *picture);
// Returns the total before as it was measured, without any "# scaled:", times the style's factor.
weight_t change_true_total_before(const struct picture *picture);

// The attributes that outline a box whose weight has vanished.
#define GONE_OUTLINE " stroke=\"#1d3f66\" stroke-dasharray=\"3 2\" stroke-width=\"0.8\""
