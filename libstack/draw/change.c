#include "draw/change.h"

#include <math.h>

#include "draw/palette.h"

enum { NEUTRAL = 0xdddddd, GREW = 0xf0643c, SHRANK = 0x4c9be0 };
// Against a frame's own weight, a change must be this many times --noise to be shown.
enum { OWN_NOISE_FACTOR = 5 };
// How far from neutral the smallest change that is shown lies.
#define FAINTEST 0.15

// The colour for a change from -1, which is gone, to 1, which is new.
static color_t scale(const struct style *style, double share) {
    if (share == 0)
        return NEUTRAL;
    bool grew = share > 0;
    if (style->negate)
        grew = !grew;
    double strength = FAINTEST + (1 - FAINTEST) * fabs(share);
    return color_mix(NEUTRAL, grew ? GREW : SHRANK, strength);
}

color_t change_color(const struct picture *p, const struct box *box) {
    weight_t before = box->before;
    weight_t after = box->weight;
    if (p->style->color_by_self) {
        before = box->self_before;
        after = box->self;
    }
    weight_t total = MAX(p->layout.total.weight, p->layout.total.before);
    double percent_of_total = weight_percent(weight_abs(after - before), total);
    if (percent_of_total < p->style->noise)
        return NEUTRAL;
    double percent_of_frame = weight_percent(after - before, MAX(before, after));
    if (fabs(percent_of_frame) < MIN(OWN_NOISE_FACTOR * p->style->noise, 100))
        return NEUTRAL;
    return scale(p->style, percent_of_frame / 100);
}

static void describe_pair(struct buf *out, const struct picture *p, weight_t before,
                          weight_t after) {
    buf_text(out, "before ");
    weight_format_grouped(out, picture_scaled(p, before));
    buf_text(out, ", after ");
    weight_format_grouped(out, picture_scaled(p, after));
    buf_text(out, ", change ");
    if (after > before)
        buf_char(out, '+');
    weight_format_grouped(out, picture_scaled(p, after - before));
    if (after == before)
        return;
    if (before)
        buf_printf(out, " = %+.2f%%", weight_percent(after - before, before));
    else
        buf_text(out, ", new");
    if (!after)
        buf_text(out, ", gone");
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
        const char *outline;
    } steps[] = {
        {"gone", -1, GONE_OUTLINE}, {"-50%", -0.5, ""}, {"same", 0, ""},
        {"+100%", 0.5, ""},         {"new", 1, ""},
    };
    const struct style *style = p->style;
    const size_t count = COUNT_OF(steps);
    double width = 4.5 * style->font_size;
    double left = style->width - SIDE_MARGIN - width * (double)count;
    double baseline = p->height - 0.9 * style->font_size;
    buf_printf(out,
               "<g id=\"legend\" text-anchor=\"middle\"><text x=\"%.1f\" y=\"%.1f\" "
               "text-anchor=\"end\">Change in %s weight:</text>",
               left - 6, baseline, style->color_by_self ? "self" : "inclusive");
    for (size_t i = 0; i < count; i++) {
        buf_printf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\" ",
                   left, baseline - style->font_size, width - 2, 1.35 * style->font_size);
        buf_printf(out, "fill=\"#%06x\"%s/>", (unsigned)scale(style, steps[i].share),
                   steps[i].outline);
        buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\">%s</text>", left + width / 2 - 1, baseline,
                   steps[i].label);
        left += width;
    }
    buf_text(out, "</g>\n");
}
