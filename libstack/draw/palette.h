// FlameGraph's palettes and backgrounds.
#pragma once

#include "draw/style.h"

// The names that palette_named knows, for help texts and errors.
#define PALETTE_NAMES                                                                              \
    "hot, mem, io, wakeup, chain, java, js, perl, red, green, blue, aqua, yellow, purple or "      \
    "orange"

// Returns the palette of this name, which is static, or NULL if there is none.
const struct palette *palette_named(const char *name);
// Returns the background that suits a palette.
struct background palette_background(const struct palette *palette);
// Reads yellow, blue, green, grey or a colour, and returns whether the text is one of those.
bool background_parse(const char *text, struct background *background);

// Returns a frame's colour. Within a palette, that depends on the name and the seed alone.
color_t palette_color(const struct palette *palette, struct str name, uint32_t seed);

// Reads rgb(R,G,B) or #RRGGBB. Returns false, and leaves `color` alone, for any other text.
bool color_parse(struct str text, color_t *color);
// Appends a colour as rgb(R,G,B).
void color_format(struct buf *out, color_t color);
// Returns a blend that goes from one colour, at a share of 0, to the other, at 1.
color_t color_mix(color_t from, color_t to, double share);
