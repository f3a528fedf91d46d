// What each function weighs. viewer/functions.js computes the same.
#pragma once

#include "model/profile.h"

enum rank_key { RANK_SELF, RANK_TOTAL, RANK_SPREAD, RANK_KEYS };

struct function {
    struct str name;
    // Total counts a recursive stack once. Spread is self less the part through the largest
    // single caller; being a root counts as one caller there.
    weight_t after[RANK_KEYS], before[RANK_KEYS];
    uint64_t callers; // distinct and direct
    weight_t score;   // what it is ranked by: the chosen key, or in a diff its change
};

struct ranking {
    const struct profile *profile;
    enum rank_key key;
    struct sides total;
    VEC(struct function) functions; // highest score first
};

bool ranking_build(struct ranking *ranking, const struct profile *profile, enum rank_key key,
                   struct diag *diag);
// The function whose self weight grew the most, if by more than this share of the total before.
const struct function *ranking_find_regression(const struct ranking *ranking, weight_t percent);
void ranking_free(struct ranking *ranking);
