// What the user asked of flamesvg.
#pragma once

#include "model/profile.h"

// 0xRRGGBB
typedef uint32_t color_t;

struct background {
    color_t top, bottom;
};

struct style {
    const char *title, *subtitle, *notes; // may be NULL
    const char *font;
    const char *count_name; // NULL for the profile's unit
    const char *name_type;
    const char *encoding; // NULL for UTF-8
    double width, frame_height, font_size, font_width;
    double min_width; // in pixels, or percent
    bool min_width_is_percent;
    weight_t total; // 0 for the profile's own
    weight_t factor;

    bool reverse, inverted, heaviest_first;
    bool is_static; // without the profile and the viewer

    const struct palette *palette;
    bool has_background;
    struct background background;
    bool random_colors;
    const char *palette_map_path; // may be NULL
    const char *attributes_path;  // may be NULL
    bool negate, color_by_self;
    double noise; // in percent of the total
    int threads;
};

enum { SIDE_MARGIN = 10 };
