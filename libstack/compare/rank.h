// What each function weighs. viewer/functions.js computes the same.
#pragma once

#include "model/profile.h"

// The ways to weigh a function.
enum rank_key {
    RANK_SELF,   // The stacks that end in it.
    RANK_TOTAL,  // The stacks that hold it. A recursive one counts once.
    RANK_SPREAD, // Self, less the part through the largest caller. Being a root counts as one.
    RANK_KEYS,   // The number of keys.
};

// One row of a ranking.
struct function {
    struct str name;            // This is borrowed from the profile.
    weight_t after[RANK_KEYS];  // These are its weights, by key.
    weight_t before[RANK_KEYS]; // These are those of a diff's first side, and otherwise 0.
    uint64_t callers;           // So many distinct functions call it directly.
    weight_t score;             // It is ranked by this: the chosen key, or in a diff its change.
};

// All functions of a profile, in order.
struct ranking {
    const struct profile *profile;  // This is borrowed.
    enum rank_key key;              // The scores come from this key.
    struct sides total;             // This is the weight of the whole profile.
    VEC(struct function) functions; // The highest score comes first.
};

// Ranks a profile, which must outlast the ranking. Fails if a sum is out of range.
bool ranking_build(struct ranking *ranking, const struct profile *profile, enum rank_key key,
                   struct diag *diag);
// Returns the function whose self weight grew the most, or NULL if none grew by more than this
// percentage of the total before.
const struct function *ranking_find_regression(const struct ranking *ranking, weight_t percent);
// Frees what the ranking holds, even after a failed build.
void ranking_free(struct ranking *ranking);
