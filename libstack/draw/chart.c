// A frame's box is a run of the pieces that have it. The pieces of a run are sorted by their next
// frame and cut into runs again, for as long as those are wide enough to draw.
#include "draw/chart.h"

#include "draw/chart_pieces.h"

// Pieces that share their first frames, and that leave no gap between them.
struct run {
    size_t first;    // its first place in the builder's order
    size_t last;     // the place after its last
    uint32_t depth;  // how many frames they share
    uint32_t name;   // that of the last of those frames
    double start;    // in ns since the first sample
    double end;      // likewise
    weight_t weight; // the sum of the pieces
};

struct builder {
    const struct style *style;
    struct layout *layout;
    struct pieces pieces;
    keyed_vec order;         // the values are indices of pieces, and a run's are in time order
    keyed_vec scratch;       // for sorting
    VEC(struct run) waiting; // the last gets its box next
    double pixels_per_ns;
    double min_pixels;
};

static const struct piece *piece_at(const struct builder *b, size_t place) {
    return &b->pieces.all.at[b->order.at[place].value];
}

// Returns the name of the frame that follows the first `depth`, or NO_ID if there is none.
static uint32_t next_name(const struct builder *b, struct stack stack, uint32_t depth) {
    if (stack.depth <= depth)
        return NO_ID;
    if (b->style->reverse)
        return stack.frames[stack.depth - 1 - depth];
    return stack.frames[depth];
}

// Returns the run that begins at a place among the sorted pieces of its parent.
static struct run take_run(const struct builder *b, const struct run *parent, size_t first) {
    struct run run = {.first = first,
                      .last = first,
                      .depth = parent->depth + 1,
                      .name = (uint32_t)b->order.at[first].key,
                      .start = piece_at(b, first)->start};
    double reach = run.start;
    for (; run.last < parent->last; run.last++) {
        const struct piece *piece = piece_at(b, run.last);
        if (b->order.at[run.last].key != run.name || piece->start > reach)
            break;
        reach = MAX(reach, piece->reach);
        run.end = MAX(run.end, piece->end);
        run.weight += piece->weight;
    }
    return run;
}

static int compare_latest_first(const void *left, const void *right) {
    const struct run *a = left;
    const struct run *b = right;
    if (a->start != b->start)
        return COMPARE(b->start, a->start);
    return COMPARE(b->first, a->first);
}

static bool queue_children(struct builder *b, const struct run *parent) {
    for (size_t i = parent->first; i < parent->last; i++)
        b->order.at[i].key = next_name(b, piece_at(b, i)->stack, parent->depth);
    sort_keyed_with(b->order.at + parent->first, parent->last - parent->first, b->scratch.at);

    size_t older = b->waiting.len;
    for (size_t place = parent->first; place < parent->last;) {
        struct run child = take_run(b, parent, place);
        place = child.last;
        bool is_wide_enough = (child.end - child.start) * b->pixels_per_ns >= b->min_pixels;
        if (child.name == NO_ID || !is_wide_enough)
            continue;
        if (child.depth > layout_deepest(b->style))
            b->layout->is_cut = true;
        else if (!vec_push(&b->waiting, child))
            return false;
    }
    size_t count = b->waiting.len - older;
    if (count > 1)
        qsort(b->waiting.at + older, count, sizeof *b->waiting.at, compare_latest_first);
    return true;
}

static bool add_box(struct builder *b, const struct run *run) {
    struct box box = {.name = run->name,
                      .depth = run->depth,
                      .x = SIDE_MARGIN + run->start * b->pixels_per_ns,
                      .width = (run->end - run->start) * b->pixels_per_ns,
                      .weight = run->weight,
                      .start = run->start,
                      .end = run->end};
    return vec_push(&b->layout->boxes, box);
}

// Adds a row for a thread's name and then its frames, below the `rows` that there are.
static bool add_band(struct builder *b, const struct lane *lane, uint32_t *rows) {
    struct layout *layout = b->layout;
    size_t first_box = layout->boxes.len;
    uint32_t depth = 0;
    if (!queue_children(b, &(struct run){.first = lane->start, .last = lane->end}))
        return false;
    while (b->waiting.len) {
        struct run next = b->waiting.at[--b->waiting.len];
        if (!add_box(b, &next) || !queue_children(b, &next))
            return false;
        depth = MAX(depth, next.depth);
    }
    if (!depth)
        return true;

    for (size_t i = first_box; i < layout->boxes.len; i++) {
        struct box *box = &layout->boxes.at[i];
        uint32_t from_top = b->style->inverted ? box->depth : depth + 1 - box->depth;
        box->row = *rows + from_top;
    }
    struct band band = {.thread = lane->thread, .row = *rows};
    *rows += 1 + depth;
    return vec_push(&layout->bands, band);
}

// The root is above all bands in an icicle chart, and else below them.
static bool place_boxes(struct builder *b) {
    struct layout *layout = b->layout;
    struct run root = {.name = NO_ID, .end = layout->extent, .weight = layout->total.weight};
    if (!add_box(b, &root))
        return false;
    uint32_t rows = b->style->inverted ? 1 : 0;
    vec_each (lane, &b->pieces.lanes)
        if (lane->start < lane->end && !add_band(b, lane, &rows))
            return false;
    if (!b->style->inverted) {
        layout->boxes.at[0].row = rows;
        rows++;
    }
    layout->rows = rows;
    return true;
}

static bool check_weights(const struct builder *b, struct diag *diag) {
    const struct pieces *pieces = &b->pieces;
    if (!pieces->total)
        return diag_fail(diag, NOTHING_TO_DRAW_TEXT);
    if (!layout_check_total(pieces->total, b->style, diag))
        return false;
    if (b->style->total)
        diag_warn(diag, "the width of this chart is time, so --total is ignored");
    if (!pieces->negative)
        return true;
    return diag_loss(diag,
                     "left out %zu event%s with a negative weight; to draw changes, use stackdiff",
                     pieces->negative, plural(pieces->negative));
}

static bool prepare(struct builder *b) {
    const struct pieces *pieces = &b->pieces;
    b->layout->extent = pieces->extent;
    b->layout->total = (struct amounts){.weight = pieces->total, .size = pieces->total};
    b->pixels_per_ns = (b->style->width - 2 * SIDE_MARGIN) / pieces->extent;
    b->min_pixels = layout_min_pixels(b->style);
    if (!vec_extend(&b->order, pieces->all.len) || !vec_reserve(&b->scratch, pieces->all.len))
        return false;
    for (size_t i = 0; i < b->order.len; i++)
        b->order.at[i].value = i;
    return true;
}

bool chart_build(struct layout *layout, const struct profile *profile, const struct sample_log *log,
                 const struct style *style, struct diag *diag) {
    struct builder b = {.style = style, .layout = layout};
    bool ok = profile_check_rows(profile, diag) &&
              pieces_build(&b.pieces, log, profile->header.unit) && check_weights(&b, diag) &&
              prepare(&b) && place_boxes(&b);
    pieces_free(&b.pieces);
    vec_free(&b.order);
    vec_free(&b.scratch);
    vec_free(&b.waiting);
    return ok;
}
