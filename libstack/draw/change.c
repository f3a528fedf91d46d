#include "draw/change.h"

#include "draw/palette.h"

enum { NEUTRAL = 0xdddddd, GREW = 0xf0643c, SHRANK = 0x4c9be0, OWN_NOISE_FACTOR = 5 };
#define FAINTEST 0.15

static color_t scale(const struct style *style, double share) {
    if (share == 0)
        return NEUTRAL;
    return color_mix(NEUTRAL, (share > 0) != style->negate ? GREW : SHRANK,
                     FAINTEST + (1 - FAINTEST) * (share > 0 ? share : -share));
}

color_t change_color(const struct picture *p, const struct box *box) {
    weight_t before = p->style->color_by_self ? box->self_before : box->before,
             after = p->style->color_by_self ? box->self : box->weight;
    double of_frame = weight_percent(after - before, MAX(before, after));
    double of_total = weight_percent(weight_abs(after - before),
                                     MAX(p->layout.total.weight, p->layout.total.before));
    bool is_noise = of_total < p->style->noise ||
                    MAX(of_frame, -of_frame) < MIN(OWN_NOISE_FACTOR * p->style->noise, 100);
    return scale(p->style, is_noise ? 0 : of_frame / 100);
}

static void describe_pair(struct buf *out, const struct picture *p, weight_t before,
                          weight_t after) {
    buf_text(out, "before ");
    weight_format_grouped(out, picture_scaled(p, before));
    buf_text(out, ", after ");
    weight_format_grouped(out, picture_scaled(p, after));
    buf_text(out, after > before ? ", change +" : ", change ");
    weight_format_grouped(out, picture_scaled(p, after - before));
    if (before && after != before)
        buf_printf(out, " = %+.2f%%", weight_percent(after - before, before));
    if (!before != !after)
        buf_text(out, after ? ", new" : ", gone");
}

void change_describe(struct buf *out, const struct picture *p, const struct box *box) {
    buf_text(out, "; ");
    describe_pair(out, p, box->before, box->weight);
    buf_text(out, "; self ");
    describe_pair(out, p, box->self_before, box->self);
}

void change_add_legend(struct buf *out, const struct picture *p) {
    static const struct {
        const char *label;
        double share;
    } steps[] = {{"gone", -1}, {"-50%", -0.5}, {"same", 0}, {"+100%", 0.5}, {"new", 1}};
    const struct style *style = p->style;
    const size_t count = COUNT_OF(steps);
    double width = 4.5 * style->font_size,
           left = style->width - SIDE_MARGIN - width * (double)count,
           y = p->height - 0.9 * style->font_size;
    buf_printf(out,
               "<g id=\"legend\" text-anchor=\"middle\"><text x=\"%.1f\" y=\"%.1f\" "
               "text-anchor=\"end\">Change in %s weight:</text>",
               left - 6, y, style->color_by_self ? "self" : "inclusive");
    for (size_t i = 0; i < count; i++, left += width)
        buf_printf(out,
                   "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\" "
                   "fill=\"#%06x\"%s/><text x=\"%.1f\" y=\"%.1f\">%s</text>",
                   left, y - style->font_size, width - 2, 1.35 * style->font_size,
                   (unsigned)scale(style, steps[i].share), i ? "" : GONE_OUTLINE,
                   left + width / 2 - 1, y, steps[i].label);
    buf_text(out, "</g>\n");
}
