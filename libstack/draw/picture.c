#include "draw/picture.h"

#include <time.h>

#include "draw/change.h"
#include "draw/chart.h"
#include "draw/palette.h"
#include "draw/ruler.h"

#define ROOT_NAME "all"

void picture_init(struct picture *picture, const struct profile *profile,
                  const struct sample_log *samples, const struct style *style) {
    *picture = (struct picture){.profile = profile, .samples = samples, .style = style};
}

weight_t picture_scaled(const struct picture *picture, weight_t weight) {
    if (picture->style->factor != WEIGHT_ONE)
        weight_scale(weight, picture->style->factor, WEIGHT_ONE, &weight); // the total fits
    return weight;
}

struct str picture_box_name(const struct picture *picture, const struct box *box) {
    if (box->name == NO_ID)
        return STR(ROOT_NAME);
    return profile_name(picture->profile, box->name);
}

static uint32_t choose_seed(const struct style *style) {
    if (!style->random_colors)
        return 0;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint32_t)now.tv_nsec;
}

static bool choose_colors(struct picture *p) {
    if (!vec_extend(&p->colors, intern_count(&p->profile->names)))
        return false;
    uint32_t seed = choose_seed(p->style);
    for (size_t id = 0; id < p->colors.len; id++) {
        struct str name = profile_name(p->profile, id);
        p->colors.at[id] = palette_color(p->style->palette, name, seed);
        palette_map_find(&p->palette_map, name, &p->colors.at[id]);
    }
    p->root_color = palette_color(p->style->palette, STR(ROOT_NAME), 0);
    return true;
}

// Adds the colours of the boxes to the palette map's file, if there is one.
static bool remember_colors(struct picture *p, struct diag *diag) {
    if (!p->style->palette_map_path)
        return true;
    vec_each (box, &p->layout.boxes) {
        if (box->name == NO_ID)
            continue;
        if (!palette_map_put(&p->palette_map, picture_box_name(p, box), p->colors.at[box->name]))
            return false;
    }
    return palette_map_save(&p->palette_map, p->style->palette_map_path, diag);
}

static const char *choose_title(const struct picture *p) {
    if (p->style->title)
        return p->style->title;
    if (p->style->is_chart)
        return "Flame Chart";
    if (profile_is_diff(p->profile))
        return "Differential Flame Graph";
    if (p->style->inverted)
        return "Icicle Graph";
    return "Flame Graph";
}

static const char *choose_unit(const struct picture *p) {
    if (p->style->count_name)
        return p->style->count_name;
    if (p->profile->header.unit)
        return p->profile->header.unit;
    return "samples";
}

// Reads the files that the style names.
static bool load_files(struct picture *p, struct diag *diag) {
    const struct style *style = p->style;
    if (style->attributes_path && !attributes_load(&p->attributes, style, diag))
        return false;
    if (!style->palette_map_path)
        return true;
    return palette_map_load(&p->palette_map, style->palette_map_path, diag);
}

static bool lay_out(struct picture *p, struct diag *diag) {
    if (picture_is_timed(p))
        return chart_build(&p->layout, p->profile, p->samples, p->style, diag);
    return layout_build(&p->layout, p->profile, p->style, diag);
}

// A ruler of time is above the frames. One of weight is below, so that they lie as in a graph.
static void measure(struct picture *p) {
    const struct style *style = p->style;
    double heading_lines = style->subtitle ? 5 : 3.5;
    double footer_lines = 2.5;
    double frames_height = p->layout.rows * style->frame_height;
    double ruler_height = style->is_chart ? RULER_LINES * style->font_size : 0;
    p->top = style->font_size * heading_lines;
    p->notes_top = p->top + frames_height + ruler_height + style->font_size * footer_lines;
    p->height = p->notes_top + change_notes_height(p);
    if (picture_is_timed(p)) {
        p->ruler_top = p->top;
        p->top += ruler_height;
    } else {
        p->ruler_top = p->top + frames_height;
    }
}

bool picture_prepare(struct picture *p, struct diag *diag) {
    if (!load_files(p, diag) || !lay_out(p, diag))
        return false;
    if (noise_is_known(p->profile) && !verdicts_build(&p->verdicts, &p->layout))
        return false;
    if (!choose_colors(p) || !remember_colors(p, diag))
        return false;
    if (p->layout.is_cut)
        diag_warn(diag,
                  "the static picture stops at a depth of %d; the viewer shows the rest, and "
                  "--static draws it all",
                  DEEPEST_BESIDE_VIEWER);
    p->title = choose_title(p);
    p->unit = choose_unit(p);
    measure(p);
    return true;
}

void picture_free(struct picture *p) {
    layout_free(&p->layout);
    verdicts_free(&p->verdicts);
    vec_free(&p->colors);
    palette_map_free(&p->palette_map);
    attributes_free(&p->attributes);
}
