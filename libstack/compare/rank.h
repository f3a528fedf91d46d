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
    struct str name;                // borrowed from the profile
    weight_t after[RANK_KEYS];      // its weights, by key
    weight_t before[RANK_KEYS];     // those of a diff's first side, and otherwise 0
    weight_t score;                 // what it is ranked by: the chosen key, or in a diff its change
    uint64_t callers;               // how many distinct functions call it directly
    uint32_t id;                    // of its name
    uint32_t main_caller;           // the caller that its spread leaves out; NO_ID for being a root
    uint32_t main_caller_before;    // the same, on a diff's first side
    bool is_significant[RANK_KEYS]; // for the keys that were judged: the change is beyond noise
};

// All functions of a profile, in order.
struct ranking {
    const struct profile *profile;  // borrowed
    enum rank_key key;              // the key that the scores come from
    struct sides total;             // the weight of the whole profile
    VEC(struct function) functions; // the highest score first

    bool is_judged; // ranking_judge has filled in what follows, for RANK_SELF and for `key`
    VEC(weight_t) by_run[RANK_KEYS]; // for each name, its weight in each column
    double level[RANK_KEYS];         // the largest p-value that is significant
};

// Ranks a profile, which must outlast the ranking. Fails if a sum is out of range.
bool ranking_build(struct ranking *ranking, const struct profile *profile, enum rank_key key,
                   struct diag *diag);
// Returns the function whose self weight grew the most, or NULL if none grew by more than this
// percentage of the total before. In a judged ranking, only significant growth counts.
const struct function *ranking_find_regression(const struct ranking *ranking, weight_t percent);
// Frees what the ranking holds, even after a failed build.
void ranking_free(struct ranking *ranking);
