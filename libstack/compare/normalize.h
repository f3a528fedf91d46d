// Makes the two sides of a diff comparable when they were recorded for different lengths of time.
#pragma once

#include "model/profile.h"

// Scales a diff's weights before, so that their total is that of the weights after. All runs are
// scaled by one factor, which makes the mean totals equal. The period before is scaled with them.
// If the header has a period or runs, it gains the factor. Fails if a total is not above zero, or
// a result is out of range.
bool diff_normalize(struct profile *profile, struct diag *diag);
