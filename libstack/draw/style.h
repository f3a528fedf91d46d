// What the user asked of flamesvg.
#pragma once

#include "model/profile.h"

// A colour, as 0xRRGGBB.
typedef uint32_t color_t;

// A gradient behind the whole picture.
struct background {
    color_t top;    // It starts with this colour.
    color_t bottom; // It ends with this one.
};

// flamesvg's options. All texts are borrowed.
struct style {
    const char *title;      // NULL asks for a title that says what kind of graph this is.
    const char *subtitle;   // This goes under the title, unless it is NULL.
    const char *notes;      // This goes into a comment, unless it is NULL.
    const char *font;       // This is the font family.
    const char *count_name; // This says what weights count. NULL asks for the profile's unit.
    const char *name_type;  // The viewer puts this before a frame's name, as in "Function:".
    const char *encoding;   // The document is declared to be in this. NULL means UTF-8.

    double width;              // The whole picture is this many pixels wide.
    double frame_height;       // Each row of frames is this many pixels high.
    double font_size;          // This is in pixels.
    double font_width;         // An average character is this share of the font's size wide.
    double min_width;          // Boxes of fewer pixels are left out of the static picture.
    bool min_width_is_percent; // min_width is a percentage of the root's width instead.
    weight_t total;            // The full width stands for this. 0 asks for the profile's total.
    weight_t factor;           // Weights are multiplied by this wherever they are shown.

    bool reverse;        // Stacks are merged from their leaves.
    bool inverted;       // The root is at the top.
    bool heaviest_first; // Siblings are ordered by weight.
    bool is_chart;       // Stacks keep their order, or that of their times.
    bool is_static;      // The profile and the viewer are left out.

    const struct palette *palette; // Frames get their colours from this, except in a diff.
    bool has_background;           // The user has chosen a background.
    struct background background;  // This is that choice.
    bool random_colors;            // A name's colour differs from run to run.
    const char *palette_map_path;  // This is the file of --cp, or NULL.
    const char *attributes_path;   // This is the file of --nameattr, or NULL.

    bool negate;        // A diff's colours for growth and shrinkage are swapped.
    bool color_by_self; // A diff is coloured by each frame's own weight.
    double noise;       // A change below this percentage of the total gets no colour.
    bool has_noise; // The user has chosen that percentage, so it holds even where noise is known.

    int threads; // So many may share the work. The output is the same for any number.
};

// The pixels that are left free on either side of the frames.
enum { SIDE_MARGIN = 10 };
