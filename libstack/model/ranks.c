#include "model/ranks.h"

struct token {
    struct spelled_name spelled;
    uint32_t index; // in `by_token`
};

static int compare_as_text(const void *left, const void *right) {
    const struct token *a = left;
    const struct token *b = right;
    return spelled_name_compare(a->spelled, b->spelled);
}

static int compare_as_names(const void *left, const void *right) {
    const struct token *a = left;
    const struct token *b = right;
    int order = str_compare(a->spelled.name, b->spelled.name);
    if (order)
        return order;
    return COMPARE(a->index, b->index);
}

bool ranks_build(struct ranks *ranks, const struct profile *profile, enum row_order kind) {
    *ranks = (struct ranks){.profile = profile, .from_leaf = kind == ORDER_FROM_LEAF};
    VEC(struct token) tokens = {0};
    size_t count = 2 * intern_count(&profile->names);
    if (!vec_extend(&ranks->by_token, count) || !vec_extend(&tokens, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct spelled_name spelled = {profile_name(profile, i / 2), .has_callee = i % 2 == 1};
        tokens.at[i] = (struct token){spelled, (uint32_t)i};
    }
    vec_sort(&tokens, kind == ORDER_BYTEWISE ? compare_as_text : compare_as_names);
    for (size_t i = 0; i < count; i++)
        ranks->by_token.at[tokens.at[i].index] = (uint32_t)i + 1;
    vec_free(&tokens);
    return true;
}

void ranks_free(struct ranks *ranks) {
    vec_free(&ranks->by_token);
}

size_t ranks_parting(const struct ranks *ranks, struct stored_stack a, struct stored_stack b) {
    size_t common = ranks->from_leaf ? stored_common_leaves(a, b) : stored_common_depth(a, b);
    // Where one stack ends, its last frame ranks apart from the same frame with a callee.
    size_t last = MIN(a.depth, b.depth) - 1;
    return MIN(common, last);
}

bool ranks_precede(const struct ranks *ranks, size_t row, size_t other_row) {
    struct stored_stack a = ranks_stack(ranks, row);
    struct stored_stack b = ranks_stack(ranks, other_row);
    size_t depth = ranks_parting(ranks, a, b);
    return rank_at(ranks, a, depth) < rank_at(ranks, b, depth);
}
