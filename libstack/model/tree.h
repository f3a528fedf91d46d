// A profile as a call tree, without building one. With the stacks in order, a node is a run of
// neighbours that share a prefix, and its weight is the difference of two running sums.
#pragma once

#include "model/profile.h"

struct amounts {
    weight_t weight, before;
    weight_t size; // the sum over stacks of the larger of the two, so that what vanished has some
};

struct tree {
    const struct profile *profile;
    bool from_leaf;
    id_vec order;       // of rows
    id_vec shared;      // the frames that each shares with the one before
    VEC(weight_t) sums; // for each row, over those before it: each column, and then the size
};

// The stacks from `start` to `end`, which share `depth` frames.
struct branch {
    size_t start, end, depth;
};

// Sets `order`, from which the caller may remove rows before tree_index.
bool tree_sort(struct tree *tree, const struct profile *profile, bool from_leaf, int threads);
bool tree_index(struct tree *tree);
void tree_free(struct tree *tree);

static inline const struct row *tree_row(const struct tree *tree, size_t index) {
    return profile_row(tree->profile, tree->order.at[index]);
}
static inline struct branch tree_root(const struct tree *tree) {
    return (struct branch){0, tree->order.len, 0};
}

// For a walk through the rows in order, which lie anywhere in memory.
ALWAYS_INLINE void tree_prefetch(const struct tree *tree, size_t index) {
    enum { DISTANCE = 8 };
    if (index + 2 * DISTANCE >= tree->order.len)
        return;
    __builtin_prefetch(tree_row(tree, index + 2 * DISTANCE));
    struct stack soon = tree_row(tree, index + DISTANCE)->stack;
    __builtin_prefetch(soon.frames);
    __builtin_prefetch(soon.frames + soon.depth - 1);
}

// Steps `child`, which starts as zeros, through a branch's parts. A part for which tree_is_self
// holds is a stack that ends at the parent.
static inline bool tree_next(const struct tree *tree, struct branch parent, struct branch *child) {
    size_t start = MAX(child->end, parent.start), end = start + 1;
    while (end < parent.end && tree->shared.at[end] > parent.depth)
        end++;
    *child = (struct branch){start, end, parent.depth + 1};
    return start < parent.end;
}

static inline bool tree_is_self(const struct tree *tree, struct branch part) {
    return tree_row(tree, part.start)->stack.depth < part.depth;
}

// Returns the sum of one of the profile's columns over a branch.
static inline weight_t tree_column(const struct tree *tree, struct branch branch, size_t column) {
    size_t stride = profile_columns(tree->profile) + 1;
    return tree->sums.at[branch.end * stride + column] -
           tree->sums.at[branch.start * stride + column];
}

// Returns what a branch weighs. For runs, these are the means.
static inline struct amounts tree_amounts(const struct tree *tree, struct branch branch) {
    const struct profile *profile = tree->profile;
    struct sides sums = {0};
    size_t column = 0;
    for (; column < profile->columns.before; column++)
        sums.before += tree_column(tree, branch, column);
    for (; column < profile_columns(profile); column++)
        sums.after += tree_column(tree, branch, column);
    struct sides means = profile_means(profile, sums);
    weight_t size = tree_column(tree, branch, profile_columns(profile));
    return (struct amounts){.weight = means.after, .before = means.before, .size = size};
}

// The name of a branch other than the root.
uint32_t tree_name(const struct tree *tree, struct branch branch);
