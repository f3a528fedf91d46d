#include "draw/layout.h"

// A branch that is wide enough, and its place.
struct placed {
    struct branch branch;
    weight_t left, width;
};

struct builder {
    const struct style *style;
    struct layout *layout;
    struct tree *tree;
    VEC(struct placed) waiting;
    double pixels_per_weight, min_pixels;
};

static bool drop_undrawable(struct tree *tree, struct diag *diag) {
    size_t kept = 0, negative = 0;
    const struct row *example = NULL;
    for (size_t i = 0; i < tree->order.len; i++) {
        const struct row *row = tree_row(tree, i);
        struct sides sides = row_sides(tree->profile, row);
        bool is_negative = sides.after < 0 || sides.before < 0;
        if (is_negative && !negative++)
            example = row;
        if (!is_negative && (sides.after || sides.before))
            tree->order.at[kept++] = tree->order.at[i];
    }
    tree->order.len = kept;
    if (!kept)
        return diag_fail(
            diag, "no stack weighs more than zero, so there is nothing to draw; check the metric");
    return !example || diag_loss(diag,
                                 "left out %zu stack%s with a negative weight (one ends in "
                                 "%.200s); to draw changes, use stackdiff",
                                 negative, plural(negative),
                                 profile_name(tree->profile, stack_leaf(example->stack)).ptr);
}

static bool choose_scale(struct builder *b, struct diag *diag) {
    const struct style *style = b->style;
    struct amounts *total = &b->layout->total;
    *total = tree_amounts(b->tree, tree_root(b->tree));
    if (style->total && style->total < total->size)
        diag_warn(diag, "--total is less than the stacks' own total, so it is ignored");
    total->size = MAX(total->size, style->total);
    if (!profile_is_diff(b->tree->profile))
        total->weight = total->size;
    weight_t largest = MAX(total->weight, total->before);
    if (!weight_fits(largest) || !weight_scale(largest, style->factor, WEIGHT_ONE, &largest))
        return diag_fail(diag, "the sum of all stacks overflows " WEIGHT_LIMIT_TEXT
                               "; use a larger unit, as in: stackweight --by 'weight / 1000'");
    double pixels = style->width - 2 * SIDE_MARGIN;
    b->pixels_per_weight = pixels / (double)total->size;
    // The slack keeps a box that is exactly as wide as the minimum.
    b->min_pixels =
        style->min_width * (style->min_width_is_percent ? pixels / 100 : 1) * (1 - 1e-12);
    return true;
}

static int compare_heaviest_first(const void *left, const void *right) {
    const struct placed *a = left, *b = right;
    return a->width != b->width ? COMPARE(b->width, a->width)
                                : COMPARE(a->branch.start, b->branch.start);
}

// Orders the newest waiting branches so that the leftmost is taken first.
static void arrange_children(struct builder *b, size_t first, weight_t left) {
    size_t count = b->waiting.len - first;
    if (!count)
        return;
    struct placed *children = b->waiting.at + first;
    if (b->style->heaviest_first) {
        qsort(children, count, sizeof *children, compare_heaviest_first);
        for (size_t i = 0; i < count; left += children[i++].width)
            children[i].left = left;
    }
    for (size_t i = 0; i < count / 2; i++) {
        struct placed kept = children[i];
        children[i] = children[count - 1 - i];
        children[count - 1 - i] = kept;
    }
}

static bool queue_children(struct builder *b, const struct placed *parent) {
    size_t first = b->waiting.len;
    weight_t left = parent->left;
    for (struct branch part = {0}; tree_next(b->tree, parent->branch, &part);) {
        weight_t width = tree_amounts(b->tree, part).size;
        bool drawn =
            (double)width * b->pixels_per_weight >= b->min_pixels && !tree_is_self(b->tree, part);
        if (drawn && !vec_push(&b->waiting, (struct placed){part, left, width}))
            return false;
        left += width;
    }
    arrange_children(b, first, parent->left);
    return true;
}

// A function's own weight is that of the stacks that it ends, which come first in a reversed tree.
static void find_self(const struct tree *tree, struct branch branch, struct box *box) {
    if (tree->from_leaf && branch.depth == 1) {
        box->self = box->weight;
        box->self_before = box->before;
    }
    for (struct branch part = {0}; !tree->from_leaf && tree_next(tree, branch, &part);) {
        if (!tree_is_self(tree, part))
            continue;
        box->self += tree_amounts(tree, part).weight;
        box->self_before += tree_amounts(tree, part).before;
    }
}

static bool place_boxes(struct builder *b) {
    struct layout *layout = b->layout;
    uint32_t deepest = b->style->is_static ? UINT32_MAX : DEEPEST_BESIDE_VIEWER;
    if (!vec_push(&b->waiting, (struct placed){tree_root(b->tree), 0, layout->total.size}))
        return false;
    while (b->waiting.len) {
        struct placed next = b->waiting.at[--b->waiting.len];
        struct amounts amounts =
            next.branch.depth ? tree_amounts(b->tree, next.branch) : layout->total;
        struct box box = {
            .name = next.branch.depth ? tree_name(b->tree, next.branch) : NO_ID,
            .depth = (uint32_t)next.branch.depth,
            .x = SIDE_MARGIN + (double)next.left * b->pixels_per_weight,
            .width = (double)next.width * b->pixels_per_weight,
            .weight = amounts.weight,
            .before = amounts.before,
        };
        if (profile_is_diff(b->tree->profile))
            find_self(b->tree, next.branch, &box);
        layout->depth = MAX(layout->depth, box.depth);
        layout->is_cut |=
            box.depth == deepest && tree_row(b->tree, next.branch.end - 1)->stack.depth > deepest;
        if (!vec_push(&layout->boxes, box) || (box.depth < deepest && !queue_children(b, &next)))
            return false;
    }
    return true;
}

bool layout_build(struct layout *layout, const struct profile *profile, const struct style *style,
                  struct diag *diag) {
    struct builder b = {.style = style, .layout = layout, .tree = &layout->tree};
    bool ok = profile_check_rows(profile, diag) &&
              tree_sort(b.tree, profile, style->reverse, style->threads) &&
              drop_undrawable(b.tree, diag) && tree_index(b.tree) && choose_scale(&b, diag) &&
              place_boxes(&b);
    vec_free(&b.waiting);
    return ok;
}

void layout_free(struct layout *layout) {
    tree_free(&layout->tree);
    vec_free(&layout->boxes);
}
