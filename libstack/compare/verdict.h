// Applies model/noise.h to the functions of a ranking, and to the frames of a tree.
#pragma once

#include "compare/rank.h"
#include "model/noise.h"
#include "model/tree.h"

// The 95% interval of a change.
struct bounds {
    weight_t low;  // its lower end
    weight_t high; // its upper end
};

// Judges the functions by self weight and by the ranking's key, if the profile's noise is known.
// Returns false if memory runs out.
bool ranking_judge(struct ranking *ranking);

// Returns the interval of a function's change. The ranking must be judged by this key.
struct bounds function_interval(const struct ranking *ranking, const struct function *function,
                                enum rank_key key);

// Sets `growth` to about the least that a judged ranking would show in a function, by its key.
// Returns false if the runs are too few to tell.
bool function_detectable(const struct ranking *ranking, const struct function *function,
                         weight_t *growth);

// Returns whether the change in a profile's total is more than noise, which must be known, and sets
// the interval of that change.
bool total_is_significant(const struct profile *profile, struct bounds *interval);

// Finds the level for the p-values of a tree's frames. Returns false if memory runs out.
bool tree_find_level(const struct tree *tree, double *level);

// Returns whether the profile's noise is known, and could explain a branch's change.
bool branch_is_noise(const struct tree *tree, struct branch branch, double level);

// Returns the interval of a branch's change. The profile's noise must be known.
struct bounds branch_interval(const struct tree *tree, struct branch branch);
