#include "compare/normalize.h"

bool diff_normalize(struct profile *profile, struct diag *diag) {
    struct sides total;
    if (!profile_total(profile, &total, diag))
        return false;
    if (total.before <= 0 || total.after <= 0)
        return diag_fail(
            diag, "--normalize needs two profiles whose totals are above zero; leave it out");
    for (size_t i = 0; i < profile->rows.len; i++) {
        struct row *row = profile_row(profile, i);
        weight_t scaled;
        if (!weight_scale(row->weights[0], total.after, total.before, &scaled))
            return diag_fail(diag, "a normalised weight overflows " WEIGHT_LIMIT_TEXT
                                   "; use a larger unit");
        row->weights[0] =
            scaled ? scaled : COMPARE(row->weights[0], 0); // or a small stack would pass for new
    }
    return true;
}
