#include "draw/change.h"

#include <math.h>

#include "draw/palette.h"

enum { NEUTRAL = 0xdddddd, GREW = 0xf0643c, SHRANK = 0x4c9be0 };
// Against a frame's own weight, a change must be this many times --noise to be shown.
enum { OWN_NOISE_FACTOR = 5 };
// How far from neutral the smallest change that is shown lies.
#define FAINTEST 0.15
// A smaller change, in percent of a frame, comes from the rounding of scaled weights.
#define ROUNDING_PERCENT 1e-7
// The height of a note under the legend, over the font's size.
#define NOTE_LINES 1.4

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

// Returns NULL unless noise is known.
static const struct box_verdicts *verdicts_of(const struct picture *p, const struct box *box) {
    if (!p->verdicts.boxes.len)
        return NULL;
    return &p->verdicts.boxes.at[box - p->layout.boxes.at];
}

static bool colors_by_verdict(const struct picture *p) {
    return noise_is_known(p->profile) && !p->style->has_noise;
}

static color_t color_by_verdict(const struct picture *p, const struct box *box, double percent) {
    const struct box_verdicts *both = verdicts_of(p, box);
    const struct verdict *verdict = p->style->color_by_self ? &both->self : &both->inclusive;
    if (!verdicts_accept(&p->verdicts, verdict) || fabs(percent) < ROUNDING_PERCENT)
        return NEUTRAL;
    return scale(p->style, percent / 100);
}

color_t change_color(const struct picture *p, const struct box *box) {
    weight_t before = box->before;
    weight_t after = box->weight;
    if (p->style->color_by_self) {
        before = box->self_before;
        after = box->self;
    }
    double percent_of_frame = weight_percent(after - before, MAX(before, after));
    if (colors_by_verdict(p))
        return color_by_verdict(p, box, percent_of_frame);
    weight_t total = MAX(p->layout.total.weight, p->layout.total.before);
    double percent_of_total = weight_percent(weight_abs(after - before), total);
    if (percent_of_total < p->style->noise)
        return NEUTRAL;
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

// Appends an end of an interval, rounded to the third digit of the interval's width.
static void add_bound(struct buf *out, const struct picture *p, double bound, double width) {
    double factor = (double)p->style->factor;
    weight_t grain = 1;
    while (grain < WEIGHT_ONE && (double)grain * 1000 <= width * factor)
        grain *= 10;
    double billionths = fmax(fmin(bound * factor, (double)WEIGHT_MAX), -(double)WEIGHT_MAX);
    weight_t rounded = (weight_t)round(billionths / (double)grain) * grain;
    if (rounded > 0)
        buf_char(out, '+');
    weight_format_grouped(out, MAX(MIN(rounded, WEIGHT_MAX), -WEIGHT_MAX));
}

static void describe_verdict(struct buf *out, const struct picture *p,
                             const struct verdict *verdict) {
    double width = verdict->high - verdict->low;
    buf_text(out, "95% interval ");
    add_bound(out, p, verdict->low, width);
    buf_text(out, " to ");
    add_bound(out, p, verdict->high, width);
    buf_text(out, verdicts_accept(&p->verdicts, verdict) ? ", significant" : ", within noise");
}

void change_describe(struct buf *out, const struct picture *p, const struct box *box) {
    buf_text(out, "; ");
    describe_pair(out, p, box->before, box->weight);
    buf_text(out, "; self ");
    describe_pair(out, p, box->self_before, box->self);
    const struct box_verdicts *both = verdicts_of(p, box);
    if (!both)
        return;
    buf_text(out, "; ");
    describe_verdict(out, p, &both->inclusive);
    if (!box->self && !box->self_before)
        return;
    buf_text(out, "; self ");
    describe_verdict(out, p, &both->self);
}

weight_t change_true_total_before(const struct picture *p) {
    weight_t total = picture_scaled(p, p->layout.total.before);
    weight_t factor = p->profile->header.scale;
    if (!factor)
        return total;
    if (!weight_scale(total, WEIGHT_ONE, factor, &total))
        return WEIGHT_MAX;
    // The factor was rounded to a billionth, which leaves the last digits in doubt.
    weight_t doubt = 2 * (total / factor + 1);
    weight_t grain = 1;
    while (grain < doubt && grain < total / 1000)
        grain *= 10;
    return MIN((total + grain / 2) / grain * grain, WEIGHT_MAX);
}

// The lines under the legend.
struct notes {
    const char *at[3];
    size_t count;
};

static struct notes choose_notes(const struct picture *p) {
    struct notes notes = {0};
    if (colors_by_verdict(p))
        notes.at[notes.count++] =
            "Grey is within noise: not significant at 5%, corrected for the number of frames.";
    if (noise_is_known(p->profile) && !noise_covers_runs(p->profile))
        notes.at[notes.count++] = "With one run on a side, variation between runs is not covered.";
    if (profile_is_diff(p->profile) && p->profile->header.scale)
        notes.at[notes.count++] =
            "Shares are compared: the frames' weights before are scaled. The totals are true.";
    return notes;
}

double change_notes_height(const struct picture *p) {
    return (double)choose_notes(p).count * NOTE_LINES * p->style->font_size;
}

static void add_notes(struct buf *out, const struct picture *p) {
    const struct style *style = p->style;
    struct notes notes = choose_notes(p);
    for (size_t i = 0; i < notes.count; i++) {
        double baseline = p->notes_top + (NOTE_LINES * (double)i + 0.7) * style->font_size;
        buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>",
                   style->width - SIDE_MARGIN, baseline, notes.at[i]);
    }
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
    double baseline = p->notes_top - 0.9 * style->font_size;
    buf_printf(out,
               "<g id=\"legend\" text-anchor=\"middle\"><text x=\"%.1f\" y=\"%.1f\" "
               "text-anchor=\"end\">Change in %s weight:</text>",
               left - 6, baseline, style->color_by_self ? "self" : "inclusive");
    for (size_t i = 0; i < count; i++) {
        buf_printf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\" ",
                   left, baseline - style->font_size, width - 2, 1.35 * style->font_size);
        buf_printf(out, "fill=\"#%06x\"%s/>", (unsigned)scale(style, steps[i].share),
                   steps[i].outline);
        bool is_noise = steps[i].share == 0 && colors_by_verdict(p);
        buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\">%s</text>", left + width / 2 - 1, baseline,
                   is_noise ? "noise" : steps[i].label);
        left += width;
    }
    add_notes(out, p);
    buf_text(out, "</g>\n");
}
