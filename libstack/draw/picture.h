// All that is known about a graph before it is written.
#pragma once

#include "draw/attributes.h"
#include "draw/layout.h"
#include "draw/palette_map.h"

struct picture {
    const struct profile *profile;
    const struct style *style;
    struct layout layout;
    VEC(color_t) colors; // by name
    color_t root_color;
    struct palette_map palette_map;
    struct attribute_table attributes;
    const char *title;
    const char *unit;   // what the weights count
    double top, height; // of the frames' area and of the whole, in pixels
};

// Lays the profile out and colours it. Updates the palette map, if the style names one.
bool picture_prepare(struct picture *picture, struct diag *diag);
void picture_free(struct picture *picture);

// A weight times the style's factor.
weight_t picture_scaled(const struct picture *picture, weight_t weight);
struct str picture_box_name(const struct picture *picture, const struct box *box);
