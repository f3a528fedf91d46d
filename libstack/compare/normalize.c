#include "compare/normalize.h"

#include <assert.h>

static bool scale(weight_t *weight, struct sides total, struct diag *diag) {
    weight_t scaled;
    if (!weight_scale(*weight, total.after, total.before, &scaled))
        return diag_fail(diag,
                         "a normalised weight overflows " WEIGHT_LIMIT_TEXT "; use a larger unit");
    // Keep at least a billionth, or a small stack would pass for new.
    if (!scaled)
        scaled = COMPARE(*weight, 0);
    *weight = scaled;
    return true;
}

static bool scale_header(struct profile_header *header, struct sides total, struct diag *diag) {
    // Scripts split our lines, so a diff of two files without a period gains no comment.
    bool has_period = header->period.before || header->period.after;
    if (!has_period && !header->runs.before)
        return true;
    if (!header->scale)
        header->scale = WEIGHT_ONE;
    return scale(&header->scale, total, diag) && scale(&header->period.before, total, diag);
}

bool diff_normalize(struct profile *profile, struct diag *diag) {
    assert(profile_is_diff(profile));
    struct sides total;
    if (!profile_total(profile, &total, diag))
        return false;
    if (total.before <= 0 || total.after <= 0)
        return diag_fail(
            diag, "--normalize needs two profiles whose totals are above zero; leave it out");
    for (size_t i = 0; i < profile->rows.len; i++) {
        struct row *row = profile_row(profile, i);
        for (size_t column = 0; column < profile->columns.before; column++)
            if (!scale(&row->weights[column], total, diag))
                return false;
    }
    return scale_header(&profile->header, total, diag);
}
