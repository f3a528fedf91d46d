#include "model/tree.h"

#include <assert.h>

#include "model/order.h"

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

// Sets the running sums that follow a row from those that precede it.
static void add_to_sums(const struct profile *profile, const struct row *row,
                        const weight_t *previous, weight_t *next) {
    size_t columns = profile_columns(profile);
    for (size_t column = 0; column < columns; column++) {
        next[column] = previous[column];
        weight_add(&next[column], row->weights[column]);
    }
    struct sides sides = row_sides(profile, row);
    next[columns] = previous[columns];
    weight_add(&next[columns], MAX(weight_abs(sides.before), weight_abs(sides.after)));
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
    if (!vec_extend(&tree->shared, count) || !vec_reserve(&tree->sums, (count + 1) * stride))
        return false;
    tree->sums.len = (count + 1) * stride;
    weight_t *sums = tree->sums.at;
    memset(sums, 0, stride * sizeof *sums);

    struct stored_stack previous = {0};
    for (size_t i = 0; i < count; i++) {
        tree_prefetch(tree, i);
        const struct row *row = tree_row(tree, i);
        if (i > 0)
            tree->shared.at[i] = (uint32_t)shared_depth(tree, previous, row->stack);
        add_to_sums(tree->profile, row, &sums[i * stride], &sums[(i + 1) * stride]);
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
