#include "annotate/gutter.h"

#include "annotate/weighed.h"
#include "base/sort.h"

#include <assert.h>

// The sides of a cell.
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, ALL_SIDES = 15 };

// How a cell is drawn.
struct glyph {
    const char *ascii;
    const char *box;
};

static const struct glyph glyphs[ALL_SIDES + 1] = {
    [0] = {" ", " "},
    [UP | DOWN] = {"|", "│"},
    [LEFT | RIGHT] = {"-", "─"},
    [DOWN | RIGHT] = {",", "╭"},
    [UP | RIGHT] = {"`", "╰"},
    [UP | DOWN | RIGHT] = {"+", "├"},
    [DOWN | LEFT | RIGHT] = {"+", "┬"},
    [UP | LEFT | RIGHT] = {"+", "┴"},
    [ALL_SIDES] = {"+", "┼"},
};

// All the jumps to one target, which share a lane.
struct arrow {
    size_t first, last; // the indices of the instructions at its top and its bottom
    bool exists;
};

typedef VEC(struct arrow) arrow_vec;

// Gives every shown jump a stub, and finds the arrow that each target would have.
static void find_arrows(struct gutter *gutter, const instruction_vec *instructions,
                        const instruction_flags *shown, arrow_vec *by_target) {
    for (size_t i = 0; i < instructions->len; i++) {
        size_t target = instructions_jump_target(instructions, i);
        if (!shown->at[i] || target == instructions->len)
            continue;
        gutter->rows.at[i].stub = target > i ? 'v' : '^';
        if (!shown->at[target] || target == i)
            continue;
        struct arrow *arrow = &by_target->at[target];
        if (!arrow->exists)
            *arrow = (struct arrow){.first = target, .last = target, .exists = true};
        arrow->first = MIN(arrow->first, i);
        arrow->last = MAX(arrow->last, i);
    }
}

// Returns the innermost lane that is free along an arrow, or GUTTER_LANES if none is.
static size_t free_lane(const struct gutter *gutter, const struct arrow *arrow) {
    for (size_t lane = 0; lane < GUTTER_LANES; lane++) {
        size_t i = arrow->first;
        while (i <= arrow->last && !(gutter->rows.at[i].lanes[lane] & (UP | DOWN)))
            i++;
        if (i > arrow->last)
            return lane;
    }
    return GUTTER_LANES;
}

static void draw_arrow(struct gutter *gutter, const instruction_vec *instructions,
                       const struct arrow *arrow, size_t target) {
    assert(arrow);
    size_t lane = free_lane(gutter, arrow);
    if (lane == GUTTER_LANES)
        return;
    gutter->width = MAX(gutter->width, lane + 1);
    gutter->rows.at[target].is_target = true;

    for (size_t i = arrow->first; i <= arrow->last; i++) {
        struct gutter_row *row = &gutter->rows.at[i];
        if (i > arrow->first)
            row->lanes[lane] |= UP;
        if (i < arrow->last)
            row->lanes[lane] |= DOWN;
        bool starts_here = row->stub && instructions_jump_target(instructions, i) == target;
        if (starts_here)
            row->stub = 0;
        if (starts_here || i == target)
            row->lanes[lane] |= RIGHT;
    }
}

static bool draw_shortest_first(struct gutter *gutter, const instruction_vec *instructions,
                                const arrow_vec *by_target) {
    keyed_vec order = {0};
    if (!vec_reserve(&order, by_target->len))
        return false;
    for (size_t target = 0; target < by_target->len; target++) {
        const struct arrow *arrow = &by_target->at[target];
        if (arrow->exists)
            order.at[order.len++] = (struct keyed){arrow->last - arrow->first, target};
    }
    bool ok = sort_keyed(&order);
    for (size_t i = 0; ok && i < order.len; i++) {
        size_t target = order.at[i].value;
        draw_arrow(gutter, instructions, &by_target->at[target], target);
    }
    vec_free(&order);
    return ok;
}

bool gutter_lay_out(struct gutter *gutter, const instruction_vec *instructions,
                    const instruction_flags *shown) {
    assert(shown->len == instructions->len);
    arrow_vec by_target = {0};
    if (!vec_extend(&gutter->rows, instructions->len) || !vec_extend(&by_target, instructions->len))
        return false;
    find_arrows(gutter, instructions, shown, &by_target);
    bool ok = draw_shortest_first(gutter, instructions, &by_target);
    vec_free(&by_target);
    return ok;
}

static void add_cell(struct buf *out, const struct gutter *gutter, unsigned sides) {
    const struct glyph *glyph = &glyphs[sides];
    assert(glyph->ascii);
    buf_text(out, gutter->draws_boxes ? glyph->box : glyph->ascii);
}

void gutter_beside(struct buf *out, const struct gutter *gutter, size_t index) {
    const struct gutter_row *row = &gutter->rows.at[index];
    unsigned across = 0; // the line from an outer lane to the instruction
    for (size_t lane = gutter->width; lane > 0; lane--) {
        unsigned sides = row->lanes[lane - 1];
        // An arrow that only passes by is drawn unbroken, so that a crossing looks like no join.
        if (sides == (UP | DOWN))
            add_cell(out, gutter, sides);
        else
            add_cell(out, gutter, sides | across);
        if (sides & RIGHT)
            across = LEFT | RIGHT;
    }
    if (row->is_target)
        buf_char(out, '>');
    else if (row->stub)
        buf_char(out, row->stub);
    else
        add_cell(out, gutter, across);
}

void gutter_above(struct buf *out, const struct gutter *gutter, size_t index) {
    const struct gutter_row *row = &gutter->rows.at[index];
    for (size_t lane = gutter->width; lane > 0; lane--) {
        bool passes = row->lanes[lane - 1] & UP;
        add_cell(out, gutter, passes ? UP | DOWN : 0);
    }
    buf_char(out, ' ');
}

void gutter_free(struct gutter *gutter) {
    vec_free(&gutter->rows);
}
