// Makes the two sides of a diff comparable when they were recorded for different lengths of time.
#pragma once

#include "model/profile.h"

// Scales the weights before so that their total is that of the weights after.
bool diff_normalize(struct profile *profile, struct diag *diag);
