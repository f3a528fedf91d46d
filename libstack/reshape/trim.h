// Folds the small branches of a profile into their parents.
#pragma once

#include "model/profile.h"

// Cuts each stack before its first frame that has less than this share of the total. The weight
// stays; roots that are too small merge into "[other]". Fails only for lack of memory.
bool profile_trim(struct profile *profile, double percent, int threads);
