// FlameGraph's palettes and backgrounds.
#pragma once

#include "draw/style.h"

#define PALETTE_NAMES                                                                              \
    "hot, mem, io, wakeup, chain, java, js, perl, red, green, blue, aqua, yellow, purple or "      \
    "orange"

const struct palette *palette_named(const char *name);
struct background palette_background(const struct palette *palette);
// yellow, blue, green, grey, or #rrggbb.
bool background_parse(const char *text, struct background *background);

// The colour depends on the name and the seed alone.
color_t palette_color(const struct palette *palette, struct str name, uint32_t seed);

// rgb(r,g,b) or #rrggbb.
bool color_parse(struct str text, color_t *color);
void color_format(struct buf *out, color_t color);
// From one colour at 0 to the other at 1.
color_t color_mix(color_t from, color_t to, double share);
