// A profile as a call tree, without building one. With the stacks in order, a node is a run of
// neighbours that share a prefix, and its weight follows from running sums.
#pragma once

#include "model/profile.h"

// What a part of the tree weighs. For runs, these are the means.
struct amounts {
    weight_t weight; // in a diff, the weight after
    weight_t before; // 0 unless the profile is a diff
    weight_t size;   // the sum over stacks of the larger of the two, so that what vanished has some
};

// The search for the end of a branch skips this many places at a time.
enum { TREE_BLOCK = 32 };

// A view of a profile, which must outlast it and stay unchanged.
struct tree {
    const struct profile *profile; // borrowed
    bool from_leaf;                // the tree starts at the stacks' leaves, and shows callers
    id_vec order;                  // the numbers of the profile's rows, sorted
    id_vec shared;                 // by place in that order: the frames shared with the row before
    id_vec least_shared;           // the least of those in each TREE_BLOCK places
    VEC(weight_t) sums; // at every few places, over the rows before: each column, then the size
};

// A node of the tree: neighbours in the order whose stacks start alike.
struct branch {
    size_t start; // the place of the first
    size_t end;   // the place after the last
    size_t depth; // how many frames they share
};

// Starts a tree by setting `order`, from which the caller may remove rows before tree_index.
// Returns false if memory runs out. The tree must be freed either way.
bool tree_sort(struct tree *tree, const struct profile *profile, bool from_leaf, int threads);

// Completes a sorted tree, so that it can be walked. Returns false if memory runs out.
bool tree_index(struct tree *tree);

// Frees what a tree holds. The profile stays.
void tree_free(struct tree *tree);

// Returns the row at a place in the order.
static inline const struct row *tree_row(const struct tree *tree, size_t index) {
    return profile_row(tree->profile, tree->order.at[index]);
}

// Returns the branch that holds every row.
static inline struct branch tree_root(const struct tree *tree) {
    return (struct branch){.end = tree->order.len};
}

// Starts to load the rows that follow a place. A walk in order should call it for each row, because
// the rows lie anywhere in memory.
ALWAYS_INLINE void tree_prefetch(const struct tree *tree, size_t index) {
    enum { DISTANCE = 8 };
    if (index + 2 * DISTANCE >= tree->order.len)
        return;
    __builtin_prefetch(tree_row(tree, index + 2 * DISTANCE));
    const struct row *soon = tree_row(tree, index + DISTANCE);
    __builtin_prefetch(soon->weights);
    __builtin_prefetch(soon->stack.frames);
    __builtin_prefetch(stored_address(soon->stack, soon->stack.depth - 1));
}

// Steps `child`, which starts as zeros, to a branch's next part. Returns false after the last.
static inline bool tree_next(const struct tree *tree, struct branch parent, struct branch *child) {
    size_t start = MAX(child->end, parent.start);
    size_t end = start + 1;
    if (start >= parent.end)
        return false;
    while (end < parent.end && tree->shared.at[end] > parent.depth) {
        size_t block = end / TREE_BLOCK;
        if (tree->least_shared.at[block] > parent.depth)
            end = (block + 1) * TREE_BLOCK;
        else
            end++;
    }
    *child = (struct branch){start, MIN(end, parent.end), parent.depth + 1};
    return true;
}

// Returns whether a part of a branch is no callee, but a stack that ends at the branch.
static inline bool tree_is_self(const struct tree *tree, struct branch part) {
    return tree_row(tree, part.start)->stack.depth < part.depth;
}

// Returns the sum of one of the profile's columns over a branch. The number after the last
// column stands for the size, as in `struct amounts`.
weight_t tree_column(const struct tree *tree, struct branch branch, size_t column);

// Returns the size of a branch, which takes less work than all its amounts.
static inline weight_t tree_size(const struct tree *tree, struct branch branch) {
    return tree_column(tree, branch, profile_columns(tree->profile));
}

// Returns what a branch weighs. For runs, these are the means.
struct amounts tree_amounts(const struct tree *tree, struct branch branch);

// Returns the id of the name of a branch other than the root.
uint32_t tree_name(const struct tree *tree, struct branch branch);
