// With the stacks in order, a box is a run of neighbours that share a prefix, and its weight the
// difference of two running sums. So the work stops where boxes get too narrow, and no tree is
// built.
#include "draw/layout.h"

#include "model/order.h"

// The stacks from `start` to `end`, which share `depth` frames.
struct run {
    size_t start, end;
    uint32_t depth;
    weight_t left, width;
};

struct builder {
    const struct profile *profile;
    const struct style *style;
    struct layout *layout;
    id_vec order;       // the rows that are drawn
    id_vec shared;      // the frames that each shares with the one before
    VEC(weight_t) sums; // of the weights before each
    VEC(struct run) waiting;
    double pixels_per_weight, min_pixels;
};

static const struct row *row_at(const struct builder *b, size_t index) {
    return &b->profile->rows.at[b->order.at[index]];
}

static uint32_t frame_at(const struct builder *b, struct stack stack, size_t depth) {
    return stack.frames[b->style->reverse ? stack.depth - 1 - depth : depth];
}

static size_t shared_depth(const struct builder *b, struct stack one, struct stack other) {
    if (!b->style->reverse)
        return stack_common_depth(one, other);
    size_t depth = 0;
    while (depth < MIN(one.depth, other.depth) &&
           frame_at(b, one, depth) == frame_at(b, other, depth))
        depth++;
    return depth;
}

static bool drop_undrawable(struct builder *b, struct diag *diag) {
    size_t kept = 0, negative = 0;
    const struct row *example = NULL;
    for (size_t i = 0; i < b->order.len; i++) {
        const struct row *row = row_at(b, i);
        if (row->weight < 0 && !negative++)
            example = row;
        if (row->weight > 0)
            b->order.at[kept++] = b->order.at[i];
    }
    b->order.len = kept;
    if (!kept)
        return diag_fail(
            diag, "no stack weighs more than zero, so there is nothing to draw; check the metric");
    return !example || diag_loss(diag,
                                 "left out %zu stack%s with a negative weight (one ends in "
                                 "%.200s); to draw changes, use stackdiff",
                                 negative, plural(negative),
                                 profile_name(b->profile, stack_leaf(example->stack)).ptr);
}

static bool index_rows(struct builder *b) {
    size_t count = b->order.len;
    if (!vec_extend(&b->shared, count) || !vec_extend(&b->sums, count + 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i + 16 < count) {
            __builtin_prefetch(row_at(b, i + 16));
            struct stack soon = row_at(b, i + 8)->stack;
            __builtin_prefetch(soon.frames);
            __builtin_prefetch(soon.frames + soon.depth - 1);
        }
        if (i)
            b->shared.at[i] =
                (uint32_t)shared_depth(b, row_at(b, i - 1)->stack, row_at(b, i)->stack);
        b->sums.at[i + 1] = b->sums.at[i];
        weight_add(&b->sums.at[i + 1], row_at(b, i)->weight);
    }
    return true;
}

static bool choose_scale(struct builder *b, struct diag *diag) {
    const struct style *style = b->style;
    weight_t sum = vec_last(&b->sums), scaled;
    b->layout->total = MAX(sum, style->total);
    if (!weight_scale(b->layout->total, style->factor, WEIGHT_ONE, &scaled))
        return diag_fail(diag, "the sum of all stacks overflows " WEIGHT_LIMIT_TEXT
                               "; use a larger unit, as in: stackweight --by 'weight / 1000'");
    if (style->total && style->total < sum)
        diag_warn(diag, "--total is less than the stacks' own total, so it is ignored");
    double pixels = style->width - 2 * SIDE_MARGIN;
    b->pixels_per_weight = pixels / (double)b->layout->total;
    b->min_pixels = style->min_width * (style->min_width_is_percent ? pixels / 100 : 1);
    return true;
}

static int compare_heaviest_first(const void *left, const void *right) {
    const struct run *a = left, *b = right;
    return a->width != b->width ? COMPARE(b->width, a->width) : COMPARE(a->start, b->start);
}

// Orders the newest waiting runs so that the leftmost is taken first.
static void arrange_children(struct builder *b, size_t first, weight_t left) {
    size_t count = b->waiting.len - first;
    if (!count)
        return;
    struct run *children = b->waiting.at + first;
    if (b->style->heaviest_first) {
        qsort(children, count, sizeof *children, compare_heaviest_first);
        for (size_t i = 0; i < count; left += children[i++].width)
            children[i].left = left;
    }
    for (size_t i = 0; i < count / 2; i++) {
        struct run kept = children[i];
        children[i] = children[count - 1 - i];
        children[count - 1 - i] = kept;
    }
}

static bool queue_children(struct builder *b, const struct run *parent) {
    size_t first = b->waiting.len;
    for (size_t start = parent->start, end; start < parent->end; start = end) {
        for (end = start + 1; end < parent->end && b->shared.at[end] > parent->depth;)
            end++;
        weight_t width = b->sums.at[end] - b->sums.at[start];
        // The slack keeps a box that is exactly as wide as the minimum.
        if ((double)width * b->pixels_per_weight * (1 + 1e-12) < b->min_pixels ||
            row_at(b, start)->stack.depth == parent->depth)
            continue;
        struct run child = {start, end, parent->depth + 1,
                            parent->left + b->sums.at[start] - b->sums.at[parent->start], width};
        if (!vec_push(&b->waiting, child))
            return false;
    }
    arrange_children(b, first, parent->left);
    return true;
}

static bool place_boxes(struct builder *b) {
    if (!vec_push(&b->waiting, (struct run){0, b->order.len, 0, 0, b->layout->total}))
        return false;
    while (b->waiting.len) {
        struct run run = b->waiting.at[--b->waiting.len];
        struct box box = {
            .name = run.depth ? frame_at(b, row_at(b, run.start)->stack, run.depth - 1) : NO_ID,
            .depth = run.depth,
            .x = SIDE_MARGIN + (double)run.left * b->pixels_per_weight,
            .width = (double)run.width * b->pixels_per_weight,
            .weight = run.width,
        };
        b->layout->depth = MAX(b->layout->depth, run.depth);
        if (!vec_push(&b->layout->boxes, box) || !queue_children(b, &run))
            return false;
    }
    return true;
}

bool layout_build(struct layout *layout, const struct profile *profile, const struct style *style,
                  struct diag *diag) {
    struct builder b = {.profile = profile, .style = style, .layout = layout};
    bool ok = profile_check_rows(profile, diag) &&
              profile_order(profile, style->reverse ? ORDER_FROM_LEAF : ORDER_BY_FRAME,
                            style->threads, &b.order) &&
              drop_undrawable(&b, diag) && index_rows(&b) && choose_scale(&b, diag) &&
              place_boxes(&b);
    vec_free(&b.order);
    vec_free(&b.shared);
    vec_free(&b.sums);
    vec_free(&b.waiting);
    return ok;
}

void layout_free(struct layout *layout) {
    vec_free(&layout->boxes);
}
