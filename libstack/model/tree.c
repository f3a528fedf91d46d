#include "model/tree.h"

#include <assert.h>

#include "model/order.h"

// Returns how many places lie between running sums. With one for each place, they would take a
// quarter of all memory. Only a diff of runs has that, as its rows are slow to add up.
static size_t sum_step(const struct tree *tree) {
    enum { USUAL_STEP = 8 };
    return profile_columns(tree->profile) > 2 ? 1 : USUAL_STEP;
}

static uint32_t frame_at(const struct tree *tree, struct stored_stack stack, size_t depth) {
    if (tree->from_leaf)
        return stored_frame(stack, stack.depth - 1 - depth);
    return stored_frame(stack, depth);
}

uint32_t tree_name(const struct tree *tree, struct branch branch) {
    assert(branch.depth > 0);
    return frame_at(tree, tree_row(tree, branch.start)->stack, branch.depth - 1);
}

bool tree_sort(struct tree *tree, const struct profile *profile, bool from_leaf, int threads) {
    *tree = (struct tree){.profile = profile, .from_leaf = from_leaf};
    return profile_order(profile, from_leaf ? ORDER_FROM_LEAF : ORDER_BY_FRAME, threads,
                         &tree->order);
}

static size_t shared_depth(const struct tree *tree, struct stored_stack one,
                           struct stored_stack other) {
    if (tree->from_leaf)
        return stored_common_leaves(one, other);
    return stored_common_depth(one, other);
}

// Returns what a row has in a column. The one after the profile's last stands for the size.
static inline weight_t share_of(const struct profile *profile, const struct row *row,
                                size_t column) {
    if (column < profile_columns(profile))
        return row->weights[column];
    struct sides sides = row_sides(profile, row);
    return MAX(weight_abs(sides.before), weight_abs(sides.after));
}

static inline weight_t sum_rows(const struct tree *tree, size_t start, size_t end, size_t column) {
    weight_t sum = 0;
    for (size_t i = start; i < end; i++)
        weight_add(&sum, share_of(tree->profile, tree_row(tree, i), column));
    return sum;
}

weight_t tree_column(const struct tree *tree, struct branch branch, size_t column) {
    size_t stride = profile_columns(tree->profile) + 1;
    const weight_t *sums = tree->sums.at + column;
    size_t step = sum_step(tree);
    if (step == 1)
        return sums[branch.end * stride] - sums[branch.start * stride];
    size_t first = (branch.start + step - 1) / step;
    size_t last = branch.end / step;
    if (first >= last)
        return sum_rows(tree, branch.start, branch.end, column);
    weight_t sum = sums[last * stride] - sums[first * stride];
    weight_add(&sum, sum_rows(tree, branch.start, first * step, column));
    weight_add(&sum, sum_rows(tree, last * step, branch.end, column));
    return sum;
}

struct amounts tree_amounts(const struct tree *tree, struct branch branch) {
    const struct profile *profile = tree->profile;
    struct sides sums = {0};
    size_t column = 0;
    for (; column < profile->columns.before; column++)
        sums.before += tree_column(tree, branch, column);
    for (; column < profile_columns(profile); column++)
        sums.after += tree_column(tree, branch, column);
    struct sides means = profile_means(profile, sums);
    weight_t size = tree_size(tree, branch);
    return (struct amounts){.weight = means.after, .before = means.before, .size = size};
}

// Sets the running sums at a place from those one step earlier.
static void set_sums(struct tree *tree, size_t place) {
    size_t stride = profile_columns(tree->profile) + 1;
    size_t step = sum_step(tree);
    weight_t *sums = &tree->sums.at[place / step * stride];
    const weight_t *earlier = sums - stride;
    for (size_t column = 0; column < stride; column++) {
        sums[column] = earlier[column];
        weight_add(&sums[column], sum_rows(tree, place - step, place, column));
    }
}

static bool index_blocks(struct tree *tree) {
    for (size_t start = 0; start < tree->order.len; start += TREE_BLOCK) {
        size_t end = MIN(start + TREE_BLOCK, tree->order.len);
        uint32_t least = UINT32_MAX;
        for (size_t i = start; i < end; i++)
            least = MIN(least, tree->shared.at[i]);
        if (!vec_push(&tree->least_shared, least))
            return false;
    }
    return true;
}

bool tree_index(struct tree *tree) {
    size_t count = tree->order.len;
    size_t stride = profile_columns(tree->profile) + 1;
    size_t step = sum_step(tree);
    if (!vec_extend(&tree->shared, count) || !vec_extend(&tree->sums, (count / step + 1) * stride))
        return false;

    struct stored_stack previous = {0};
    for (size_t i = 0; i < count; i++) {
        tree_prefetch(tree, i);
        const struct row *row = tree_row(tree, i);
        if (i > 0)
            tree->shared.at[i] = (uint32_t)shared_depth(tree, previous, row->stack);
        if ((i + 1) % step == 0)
            set_sums(tree, i + 1);
        previous = row->stack;
    }
    return index_blocks(tree);
}

void tree_free(struct tree *tree) {
    vec_free(&tree->order);
    vec_free(&tree->shared);
    vec_free(&tree->least_shared);
    vec_free(&tree->sums);
}
