#include "model/tree.h"

#include "model/order.h"

static uint32_t frame_at(const struct tree *tree, struct stack stack, size_t depth) {
    return stack.frames[tree->from_leaf ? stack.depth - 1 - depth : depth];
}

uint32_t tree_name(const struct tree *tree, struct branch branch) {
    return frame_at(tree, tree_row(tree, branch.start)->stack, branch.depth - 1);
}

bool tree_sort(struct tree *tree, const struct profile *profile, bool from_leaf, int threads) {
    *tree = (struct tree){.profile = profile, .from_leaf = from_leaf};
    return profile_order(profile, from_leaf ? ORDER_FROM_LEAF : ORDER_BY_FRAME, threads,
                         &tree->order);
}

static size_t shared_depth(const struct tree *tree, struct stack one, struct stack other) {
    if (!tree->from_leaf)
        return stack_common_depth(one, other);
    size_t depth = 0;
    while (depth < MIN(one.depth, other.depth) &&
           frame_at(tree, one, depth) == frame_at(tree, other, depth))
        depth++;
    return depth;
}

bool tree_index(struct tree *tree) {
    size_t count = tree->order.len;
    if (!vec_extend(&tree->shared, count) || !vec_reserve(&tree->sums, count + 1))
        return false;
    struct amounts sum = {0};
    for (size_t i = 0; i < count; i++) {
        tree_prefetch(tree, i);
        const struct row *row = tree_row(tree, i);
        if (i)
            tree->shared.at[i] =
                (uint32_t)shared_depth(tree, tree_row(tree, i - 1)->stack, row->stack);
        tree->sums.at[tree->sums.len++] = sum;
        weight_add(&sum.weight, row->weight);
        weight_add(&sum.before, row->before);
        weight_add(&sum.size, MAX(weight_abs(row->weight), weight_abs(row->before)));
    }
    return vec_push(&tree->sums, sum);
}

void tree_free(struct tree *tree) {
    vec_free(&tree->order);
    vec_free(&tree->shared);
    vec_free(&tree->sums);
}
