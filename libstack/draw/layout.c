#include "draw/layout.h"

#include <assert.h>

// A branch that is wide enough, and its place, measured in weight.
struct placed {
    struct branch branch;
    weight_t left;
    weight_t width;
};

struct builder {
    const struct style *style;
    struct layout *layout;
    struct tree *tree;
    VEC(struct placed) waiting; // the last gets its box next
    double pixels_per_weight;
    double min_pixels;
};

static bool drop_undrawable(struct tree *tree, struct diag *diag) {
    size_t kept = 0;
    size_t negative = 0;
    const struct row *example = NULL;
    for (size_t i = 0; i < tree->order.len; i++) {
        const struct row *row = tree_row(tree, i);
        struct sides sides = row_sides(tree->profile, row);
        bool is_negative = sides.after < 0 || sides.before < 0;
        if (is_negative) {
            negative++;
            if (!example)
                example = row;
        } else if (sides.after || sides.before) {
            tree->order.at[kept++] = tree->order.at[i];
        }
    }
    tree->order.len = kept;
    if (!kept)
        return diag_fail(diag, NOTHING_TO_DRAW_TEXT);
    if (!example)
        return true;
    return diag_loss(diag,
                     "left out %zu stack%s with a negative weight (one ends in "
                     "%.200s); to draw changes, use stackdiff",
                     negative, plural(negative),
                     profile_name(tree->profile, stored_leaf(example->stack)).ptr);
}

bool layout_check_total(weight_t total, const struct style *style, struct diag *diag) {
    if (weight_fits(total) && weight_scale(total, style->factor, WEIGHT_ONE, &total))
        return true;
    return diag_fail(diag, "the sum of all stacks overflows " WEIGHT_LIMIT_TEXT
                           "; use a larger unit, as in: stackweight --by 'weight / 1000'");
}

double layout_min_pixels(const struct style *style) {
    double pixels = style->min_width;
    if (style->min_width_is_percent)
        pixels *= (style->width - 2 * SIDE_MARGIN) / 100;
    // The slack keeps a box that is exactly as wide as the minimum.
    return pixels * (1 - 1e-12);
}

uint32_t layout_deepest(const struct style *style) {
    return style->is_static ? UINT32_MAX : DEEPEST_BESIDE_VIEWER;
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
    if (!layout_check_total(MAX(total->weight, total->before), style, diag))
        return false;
    assert(total->size > 0);
    double pixels = style->width - 2 * SIDE_MARGIN;
    b->pixels_per_weight = pixels / (double)total->size;
    b->min_pixels = layout_min_pixels(style);
    return true;
}

static int compare_heaviest_first(const void *left, const void *right) {
    const struct placed *a = left;
    const struct placed *b = right;
    if (a->width != b->width)
        return COMPARE(b->width, a->width);
    return COMPARE(a->branch.start, b->branch.start);
}

// Orders the newest waiting branches so that the leftmost is taken first.
static void arrange_children(struct builder *b, size_t first, weight_t left) {
    size_t count = b->waiting.len - first;
    if (!count)
        return;
    struct placed *children = b->waiting.at + first;
    if (b->style->heaviest_first) {
        qsort(children, count, sizeof *children, compare_heaviest_first);
        for (size_t i = 0; i < count; i++) {
            children[i].left = left;
            left += children[i].width;
        }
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
        weight_t width = tree_size(b->tree, part);
        struct placed child = {part, left, width};
        left += width;
        bool is_wide_enough = (double)width * b->pixels_per_weight >= b->min_pixels;
        if (!is_wide_enough || tree_is_self(b->tree, part))
            continue;
        if (!vec_push(&b->waiting, child))
            return false;
    }
    arrange_children(b, first, parent->left);
    return true;
}

// A function's own weight is that of the stacks that it ends, which come first in a reversed tree.
static void find_self(const struct tree *tree, struct branch branch, struct box *box) {
    if (tree->from_leaf) {
        if (branch.depth == 1) {
            box->self = box->weight;
            box->self_before = box->before;
        }
        return;
    }
    for (struct branch part = {0}; tree_next(tree, branch, &part);) {
        if (!tree_is_self(tree, part))
            continue;
        struct amounts own = tree_amounts(tree, part);
        box->self += own.weight;
        box->self_before += own.before;
    }
}

static struct box make_box(const struct builder *b, const struct placed *placed) {
    struct box box = {
        .name = NO_ID,
        .branch = placed->branch,
        .depth = (uint32_t)placed->branch.depth,
        .x = SIDE_MARGIN + (double)placed->left * b->pixels_per_weight,
        .width = (double)placed->width * b->pixels_per_weight,
    };
    struct amounts amounts = b->layout->total;
    if (box.depth > 0) {
        box.name = tree_name(b->tree, placed->branch);
        amounts = tree_amounts(b->tree, placed->branch);
    }
    box.weight = amounts.weight;
    box.before = amounts.before;
    if (profile_is_diff(b->tree->profile))
        find_self(b->tree, placed->branch, &box);
    return box;
}

static bool place_boxes(struct builder *b) {
    struct layout *layout = b->layout;
    uint32_t deepest = layout_deepest(b->style);
    if (!vec_push(&b->waiting, (struct placed){tree_root(b->tree), 0, layout->total.size}))
        return false;
    while (b->waiting.len) {
        struct placed next = b->waiting.at[--b->waiting.len];
        struct box box = make_box(b, &next);
        if (!vec_push(&layout->boxes, box))
            return false;
        layout->rows = MAX(layout->rows, box.depth + 1);
        if (box.depth < deepest) {
            if (!queue_children(b, &next))
                return false;
        } else if (tree_row(b->tree, next.branch.end - 1)->stack.depth > deepest) {
            layout->is_cut = true;
        }
    }
    vec_each (box, &layout->boxes)
        box->row = b->style->inverted ? box->depth : layout->rows - 1 - box->depth;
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
    vec_free(&layout->bands);
}
