#include "draw/picture.h"

#include <time.h>

#include "draw/palette.h"

weight_t picture_scaled(const struct picture *picture, weight_t weight) {
    if (picture->style->factor != WEIGHT_ONE)
        weight_scale(weight, picture->style->factor, WEIGHT_ONE, &weight); // the total fits
    return weight;
}

struct str picture_box_name(const struct picture *picture, const struct box *box) {
    return box->name == NO_ID ? STR("all") : profile_name(picture->profile, box->name);
}

static bool choose_colors(struct picture *p) {
    struct timespec now = {0};
    if (p->style->random_colors)
        clock_gettime(CLOCK_REALTIME, &now);
    uint32_t seed = (uint32_t)now.tv_nsec;
    if (!vec_extend(&p->colors, intern_count(&p->profile->names)))
        return false;
    for (size_t id = 0; id < p->colors.len; id++) {
        p->colors.at[id] = palette_color(p->style->palette, profile_name(p->profile, id), seed);
        palette_map_find(&p->palette_map, profile_name(p->profile, id), &p->colors.at[id]);
    }
    p->root_color = palette_color(p->style->palette, STR("all"), 0);
    return true;
}

static bool remember_colors(struct picture *p, struct diag *diag) {
    vec_each (box, &p->layout.boxes)
        if (box->name != NO_ID &&
            !palette_map_put(&p->palette_map, picture_box_name(p, box), p->colors.at[box->name]))
            return false;
    return palette_map_save(&p->palette_map, p->style->palette_map_path, diag);
}

static const char *default_title(const struct picture *p) {
    if (p->profile->unmerged)
        return "Flame Chart";
    if (profile_is_diff(p->profile))
        return "Differential Flame Graph";
    return p->style->inverted ? "Icicle Graph" : "Flame Graph";
}

bool picture_prepare(struct picture *p, struct diag *diag) {
    const struct style *style = p->style;
    const char *map_path = style->palette_map_path;
    if ((style->attributes_path && !attributes_load(&p->attributes, style, diag)) ||
        (map_path && !palette_map_load(&p->palette_map, map_path, diag)) ||
        !layout_build(&p->layout, p->profile, style, diag) || !choose_colors(p) ||
        (map_path && !remember_colors(p, diag)))
        return false;
    if (p->layout.is_cut)
        diag_warn(diag,
                  "the static picture stops at a depth of %d; the viewer shows the rest, and "
                  "--static draws it all",
                  DEEPEST_BESIDE_VIEWER);
    p->title = style->title ? style->title : default_title(p);
    p->unit = style->count_name         ? style->count_name
              : p->profile->header.unit ? p->profile->header.unit
                                        : "samples";
    p->top = style->font_size * (style->subtitle ? 5 : 3.5);
    p->height = p->top + (p->layout.depth + 1) * style->frame_height + style->font_size * 2.5;
    return true;
}

void picture_free(struct picture *p) {
    layout_free(&p->layout);
    vec_free(&p->colors);
    palette_map_free(&p->palette_map);
    attributes_free(&p->attributes);
}
