// What a flame chart has besides its frames: a ruler, and the names of its threads.
#pragma once

#include "draw/picture.h"

// The ruler is this many times as high as the font's size.
#define RULER_LINES 3

// Appends the ruler, which says whether the axis is time or weight.
void ruler_add(struct buf *out, const struct picture *picture);
// Appends a line and a name above each thread's band.
void ruler_add_bands(struct buf *out, const struct picture *picture);
