#include "compare/normalize.h"

bool diff_normalize(struct profile *profile, struct diag *diag) {
    struct row total;
    if (!profile_total(profile, &total, diag))
        return false;
    if (total.before <= 0 || total.weight <= 0)
        return diag_fail(
            diag, "--normalize needs two profiles whose totals are above zero; leave it out");
    vec_each (row, &profile->rows) {
        weight_t scaled;
        if (!weight_scale(row->before, total.weight, total.before, &scaled))
            return diag_fail(diag, "a normalised weight overflows " WEIGHT_LIMIT_TEXT
                                   "; use a larger unit");
        row->before =
            scaled ? scaled : COMPARE(row->before, 0); // or a small stack would pass for new
    }
    return true;
}
