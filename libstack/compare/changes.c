#include "compare/changes.h"

#include <assert.h>

static bool is_in_section(const struct ranking *r, const struct function *f, enum section section) {
    if (!f->score)
        return false;
    if (r->is_judged && !f->is_significant[r->key])
        return section == SECTION_NOISE;
    if (f->score > 0)
        return section == SECTION_REGRESSIONS;
    return section == SECTION_GAINS;
}

struct changes changes_start(const struct ranking *r, enum section section,
                             const struct text_style *style) {
    struct changes changes = {.ranking = r, .section = section, .end = r->functions.len};
    vec_each (f, &r->functions)
        if (is_in_section(r, f, section))
            changes.count++;
    size_t room = section == SECTION_NOISE ? style->noise_rows : style->rows;
    changes.shown = MIN(changes.count, room);
    return changes;
}

// The largest changes are at the two ends of the ranking.
static const struct function *take_largest(struct changes *changes) {
    assert(changes->start < changes->end);
    const struct function *first = &changes->ranking->functions.at[changes->start];
    const struct function *last = &changes->ranking->functions.at[changes->end - 1];
    if (first->score >= -last->score) {
        changes->start++;
        return first;
    }
    changes->end--;
    return last;
}

const struct function *changes_next(struct changes *changes) {
    while (true) {
        const struct function *f = take_largest(changes);
        if (is_in_section(changes->ranking, f, changes->section))
            return f;
    }
}

void changes_title(struct buf *out, const struct changes *changes) {
    static const char *const keys[RANK_KEYS] = {"self", "total", "spread"};
    static const char *const titles[SECTIONS] = {"Regressions", "Gains", "Changes within noise"};
    buf_printf(out, "%s in %s weight", titles[changes->section], keys[changes->ranking->key]);
    if (!changes->count)
        buf_text(out, ": none");
}

void changes_own_share(struct buf *out, const struct ranking *r, const struct function *f,
                       int width) {
    weight_t before = f->before[r->key];
    if (!before)
        buf_printf(out, "%*s", width, "new");
    else if (!f->after[r->key])
        buf_printf(out, "%*s", width, "gone");
    else
        buf_printf(out, "%+*.0f%%", MAX(width - 1, 0),
                   weight_percent(f->score, weight_abs(before)));
}

void changes_totals(struct buf *out, const struct profile *profile, struct sides total) {
    total = text_true_totals(profile, total);
    if (noise_is_known(profile) || profile->header.scale) {
        // Means and scaled weights have more places than anyone wants to read.
        buf_text(out, "Total: ");
        text_quantity(out, profile, total.before);
        buf_text(out, " before, ");
        text_quantity(out, profile, total.after);
    } else {
        text_total(out, profile, "Total: ", total.before);
        text_total(out, profile, " before, ", total.after);
    }
    buf_text(out, " after");
    if (total.before)
        buf_printf(out, " (%+.2f%%)", weight_percent(total.after - total.before, total.before));
    buf_char(out, '\n');
    text_scaling(out, profile);
}

// Small costs in many functions may each be within noise, and still add up to a real change.
void changes_total_verdict(struct buf *out, const struct ranking *r) {
    // Scaling makes the totals equal, and one run says nothing of how much they vary.
    if (r->profile->header.scale || !noise_covers_runs(r->profile))
        return;
    struct bounds interval;
    bool is_significant = total_is_significant(r->profile, &interval);
    buf_text(out, "The total changed by ");
    text_figure(out, r->profile, r->total.after - r->total.before, true);
    buf_text(out, " +/-");
    text_figure(out, r->profile, text_rough((interval.high - interval.low) / 2), false);
    buf_printf(out, ", which is %s noise.\n", is_significant ? "more than" : "within");
}

void changes_basis(struct buf *out, const struct profile *profile) {
    if (!noise_is_known(profile))
        return;
    struct runs runs = profile->columns;
    if (profile_columns(profile) > 2)
        buf_printf(out, "Weights are the means of %zu run%s before and %zu after.\n", runs.before,
                   plural(runs.before), runs.after);
    if (!noise_covers_runs(profile))
        buf_text(out, "A single run shows only sampling noise; "
                      "variation between runs is not covered.\n");
}

// Returns the function whose weight before is nearest to this one, of those that have any.
static const struct function *find_nearest(const struct ranking *r, weight_t wanted) {
    const struct function *nearest = NULL;
    weight_t least = 0;
    vec_each (f, &r->functions) {
        if (!f->before[r->key])
            continue;
        weight_t distance = weight_abs(weight_abs(f->before[r->key]) - wanted);
        if (!nearest || distance < least) {
            nearest = f;
            least = distance;
        }
    }
    return nearest;
}

static void add_detectable(struct buf *out, const struct ranking *r, const struct function *f) {
    weight_t whole = weight_abs(r->total.before);
    weight_t growth;
    if (function_detectable(r, f, &growth)) {
        buf_text(out, "These runs could detect about ");
        text_figure(out, r->profile, text_rough(growth), true);
        buf_printf(out, " (%.2f%% of all)", weight_percent(growth, whole));
    } else {
        buf_text(out, "These runs are too few to say what they could detect");
    }
    buf_printf(out, " in a function of %.1f%%.\n", weight_percent(f->before[r->key], whole));
}

// Noise grows with weight, so a light function and the heaviest stand for the rest.
void changes_sensitivity(struct buf *out, const struct ranking *r) {
    if (!r->is_judged)
        return;
    const struct function *light = find_nearest(r, weight_abs(r->total.before) / 100);
    const struct function *heaviest = find_nearest(r, WEIGHT_MAX);
    if (!light)
        return;
    add_detectable(out, r, light);
    if (heaviest != light)
        add_detectable(out, r, heaviest);
}
