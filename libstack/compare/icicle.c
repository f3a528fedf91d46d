// A flame graph for the terminal, drawn from the root down, one level of the tree to a line.
#include "base/terminal.h"
#include "compare/changes.h"
#include "compare/label.h"
#include "model/tree.h"

#include <assert.h>

// In columns: the least that a frame needs, what its two edges take, and the most for the graph.
enum { NARROWEST_BOX = 5, EDGE_COLUMNS = 2, WIDEST_GRAPH = 10000 };
// A change of so many percent of the frame's own weight gets the darker colour.
enum { LARGE_CHANGE = 20 };
// Numbers in the terminal's palette of 256. Black text reads well on all the others.
enum { BLACK = 16, GREY = 252, PALE_RED = 224, RED = 210, PALE_BLUE = 153, BLUE = 75 };

// A frame, or the sum of those callees of one frame that are too narrow to draw.
struct box {
    struct branch branch; // unused in a sum
    weight_t offset;      // the size of all that lies to its left
    weight_t size;
    bool is_sum;
};

typedef VEC(struct box) box_vec;

struct icicle {
    const struct text_style *style;
    struct tree tree;
    struct sides total; // of the whole profile, before it was turned around a function
    weight_t size;      // what fills the width
    double p_level;     // the largest p-value that is significant
    size_t columns;
    box_vec level; // the line to draw, from left to right
    box_vec below; // the next one
    weight_t narrow_size;
    struct buf label;
    struct buf figure;
};

// Both edges of a box are rounded on the graph's own scale, so errors do not add up.
static size_t column_at(const struct icicle *icicle, weight_t offset) {
    double share = (double)offset / (double)icicle->size;
    return (size_t)(share * (double)icicle->columns + 0.5);
}

static bool is_narrow(const struct icicle *icicle, weight_t size) {
    return (double)size * (double)icicle->columns < (double)icicle->size * NARROWEST_BOX;
}

// The heaviest comes first, and equals in the order of their names.
static int compare_boxes(const void *left, const void *right) {
    const struct box *a = left;
    const struct box *b = right;
    if (a->size != b->size)
        return COMPARE(b->size, a->size);
    return COMPARE(a->branch.start, b->branch.start);
}

static bool place_children(struct icicle *icicle, const struct box *parent) {
    box_vec *below = &icicle->below;
    size_t first = below->len;
    struct box sum = {.is_sum = true};
    for (struct branch part = {0}; tree_next(&icicle->tree, parent->branch, &part);) {
        struct box box = {.branch = part, .size = tree_amounts(&icicle->tree, part).size};
        if (!box.size || tree_is_self(&icicle->tree, part))
            continue;
        if (is_narrow(icicle, box.size))
            sum.size += box.size;
        else if (!vec_push(below, box))
            return false;
    }
    if (below->len > first)
        qsort(below->at + first, below->len - first, sizeof *below->at, compare_boxes);
    if (sum.size && !vec_push(below, sum))
        return false;

    weight_t offset = parent->offset;
    for (size_t i = first; i < below->len; i++) {
        below->at[i].offset = offset;
        offset += below->at[i].size;
    }
    return true;
}

// Replaces the level with the one below it.
static bool descend(struct icicle *icicle) {
    icicle->below.len = 0;
    vec_each (box, &icicle->level)
        if (!box->is_sum && !place_children(icicle, box))
            return false;
    box_vec done = icicle->level;
    icicle->level = icicle->below;
    icicle->below = done;
    return true;
}

// A name keeps its colour from one graph to the next.
static int color_of_name(struct str name) {
    static const uint8_t warm[] = {209, 215, 216, 221, 222, 223, 214, 180};
    static const uint8_t kernel[] = {151, 152, 115, 116};
    size_t hash = 0;
    for (size_t i = 0; i < name.len; i++)
        hash = (hash * 31 + (unsigned char)name.ptr[i]) % 65521;
    if (str_ends(name, "_[k]"))
        return kernel[hash % COUNT_OF(kernel)];
    return warm[hash % COUNT_OF(warm)];
}

static int color_of_change(struct amounts amounts, bool is_noise) {
    weight_t change = amounts.weight - amounts.before;
    if (!change || is_noise)
        return GREY;
    bool is_large = weight_percent(weight_abs(change), amounts.size) >= LARGE_CHANGE;
    if (change > 0)
        return is_large ? RED : PALE_RED;
    return is_large ? BLUE : PALE_BLUE;
}

// Two digits are enough, but nothing may round to all or to none.
static void add_share(struct buf *out, weight_t part, weight_t whole) {
    double percent = weight_percent(part, whole);
    double magnitude = MAX(percent, -percent);
    if (!part)
        buf_text(out, "0%");
    else if (magnitude < 0.1)
        buf_text(out, percent < 0 ? ">-0.1%" : "<0.1%");
    else if (percent >= 99.5 && percent < 100)
        buf_text(out, ">99%");
    else
        buf_printf(out, "%.*f%%", magnitude < 9.95, percent);
}

// Sets what follows a name where there is room: the frame's share, or its change.
static void set_figure(struct icicle *icicle, struct amounts amounts, bool is_noise) {
    const struct profile *profile = icicle->tree.profile;
    struct buf *figure = &icicle->figure;
    buf_set(figure, STR(" "));
    if (is_noise)
        buf_char(figure, '~');
    else if (profile_is_diff(profile))
        text_figure(figure, profile, amounts.weight - amounts.before, true);
    else if (icicle->total.after > 0)
        add_share(figure, amounts.weight, icicle->total.after);
    else
        text_figure(figure, profile, amounts.weight, false);
}

// The figure is left out rather than the method cut, and then a sign stands for it.
static void set_label(struct icicle *icicle, struct str name, struct amounts amounts, bool is_noise,
                      size_t room) {
    struct buf *label = &icicle->label;
    set_figure(icicle, amounts, is_noise);
    label->len = 0;
    if (room > icicle->figure.len && label_fit(label, name, room - icicle->figure.len)) {
        buf_add(label, buf_str(&icicle->figure));
        return;
    }
    label->len = 0;
    weight_t change = is_noise ? 0 : amounts.weight - amounts.before;
    if (change < 0)
        buf_char(label, '-');
    else if (change > 0 && profile_is_diff(icicle->tree.profile))
        buf_char(label, '+');
    label_fit(label, name, room - label->len);
}

static void add_repeated(struct buf *out, char c, size_t count) {
    for (size_t i = 0; i < count; i++)
        buf_char(out, c);
}

static void add_frame(struct icicle *icicle, struct branch branch, size_t width, struct buf *out) {
    assert(width > EDGE_COLUMNS);
    const struct profile *profile = icicle->tree.profile;
    struct str name = profile_name(profile, tree_name(&icicle->tree, branch));
    struct amounts amounts = tree_amounts(&icicle->tree, branch);
    bool has_color = icicle->style->color;
    // In colour, one blank column parts the boxes, and the label has the other.
    size_t room = width - (has_color ? 1 : EDGE_COLUMNS);
    bool is_noise = branch_is_noise(&icicle->tree, branch, icicle->p_level);
    set_label(icicle, name, amounts, is_noise, room);
    size_t used = terminal_width(buf_str(&icicle->label));

    if (has_color) {
        int color =
            profile_is_diff(profile) ? color_of_change(amounts, is_noise) : color_of_name(name);
        buf_printf(out, "\033[38;5;%d;48;5;%dm", BLACK, color);
    } else {
        buf_char(out, '[');
    }
    buf_add(out, buf_str(&icicle->label));
    add_repeated(out, ' ', room - MIN(used, room));
    text_ink(out, icicle->style, INK_NONE);
    buf_char(out, has_color ? ' ' : ']');
}

// Adds no line if all that is left of the graph rounds to nothing.
static void add_level(struct icicle *icicle, struct buf *out) {
    size_t column = 0;
    vec_each (box, &icicle->level) {
        size_t start = column_at(icicle, box->offset);
        size_t end = column_at(icicle, box->offset + box->size);
        if (box->is_sum)
            icicle->narrow_size += box->size;
        if (start == end)
            continue;
        assert(start >= column);
        add_repeated(out, ' ', start - column);
        column = end;
        if (!box->is_sum) {
            add_frame(icicle, box->branch, end - start, out);
            continue;
        }
        text_ink(out, icicle->style, INK_DIM);
        add_repeated(out, ':', end - start);
        text_ink(out, icicle->style, INK_NONE);
    }
    if (column)
        buf_char(out, '\n');
}

// Appends a sentence in lines that fit the graph, and empties its buffer.
static void add_wrapped(const struct icicle *icicle, struct buf *sentence, struct buf *out) {
    struct str rest = str_trim_end(buf_str(sentence));
    while (rest.len) {
        struct str line = terminal_fit(rest, MAX(icicle->columns, NARROWEST_BOX));
        if (line.len < rest.len)
            line = str_upto(line, str_find_last(str_upto(rest, line.len + 1), " "));
        buf_add(out, line);
        buf_char(out, '\n');
        rest = str_trim(str_from(rest, line.len));
    }
    sentence->len = 0;
}

static void add_sides(struct buf *out, const struct profile *profile, struct sides sides) {
    if (profile_is_diff(profile)) {
        text_quantity(out, profile, sides.before);
        buf_text(out, " before, ");
    }
    text_quantity(out, profile, sides.after);
    if (profile_is_diff(profile))
        buf_text(out, " after");
}

static void add_heading(struct icicle *icicle, const char *name, bool callers, struct buf *out) {
    const struct profile *profile = icicle->tree.profile;
    struct buf *text = &icicle->label;
    buf_set(text, STR("Total: "));
    add_sides(text, profile, text_true_totals(profile, icicle->total));
    add_wrapped(icicle, text, out);
    text_scaling(text, profile);
    add_wrapped(icicle, text, out);
    if (name) {
        struct amounts root = tree_amounts(&icicle->tree, tree_root(&icicle->tree));
        buf_text(text, callers ? "Callers of " : "Callees of ");
        label_fit(text, str_of(name), icicle->columns);
        buf_text(text, ": ");
        add_sides(text, profile, (struct sides){.before = root.before, .after = root.weight});
        add_wrapped(icicle, text, out);
    }
    buf_char(out, '\n');
}

static void add_notes(struct icicle *icicle, struct buf *out) {
    const struct profile *profile = icicle->tree.profile;
    struct buf *text = &icicle->label;
    text->len = 0;
    if (!icicle->size)
        buf_text(text, "Nothing is drawn, because every weight is 0.\n");
    else if (profile_is_diff(profile))
        buf_text(text, "A stack's width is the larger of its two weights; figures are changes.\n");
    else if (icicle->size != tree_amounts(&icicle->tree, tree_root(&icicle->tree)).weight)
        buf_text(text, "Some weights are negative; widths ignore the sign.\n");
    if (noise_is_known(profile))
        buf_text(text, "A box with ~, or with no figure or sign, is within noise.\n");
    changes_basis(text, profile);
    if (icicle->narrow_size) {
        buf_text(text, "Frames too narrow to name (:::) hold ");
        text_quantity(text, profile, icicle->narrow_size);
        buf_text(text, ", ");
        add_share(text, icicle->narrow_size, icicle->size);
        buf_text(text, " of the width.\nTo zoom into a function, give --callees NAME.\n");
    }
    if (icicle->level.len)
        buf_text(text, "Deeper frames are not shown; -n 0 shows all.\n");
    if (text->len && icicle->size)
        buf_char(out, '\n');

    struct buf *sentence = &icicle->figure;
    for (struct str notes = buf_str(text); notes.len;) {
        buf_set(sentence, str_split(&notes, '\n'));
        add_wrapped(icicle, sentence, out);
    }
}

static bool draw(struct icicle *icicle, const char *name, bool callers, struct output *out) {
    struct box root = {.branch = tree_root(&icicle->tree)};
    icicle->size = tree_amounts(&icicle->tree, root.branch).size;
    add_heading(icicle, name, callers, &out->buf);
    if (!vec_push(&icicle->level, root) || !descend(icicle))
        return false;
    for (size_t depth = 0; icicle->level.len && depth < icicle->style->rows; depth++) {
        add_level(icicle, &out->buf);
        if (!output_spill(out) || !descend(icicle))
            return false;
    }
    add_notes(icicle, &out->buf);
    return !icicle->label.failed && !icicle->figure.failed;
}

bool icicle_write(struct profile *profile, const char *name, bool callers,
                  const struct text_style *style, struct output *out) {
    struct icicle icicle = {.style = style, .columns = MIN(style->columns, WIDEST_GRAPH)};
    if (!profile_total(profile, &icicle.total, out->diag))
        return false;
    if (name && !call_tree_turn(profile, name, callers, out->diag))
        return false;
    bool ok = tree_sort(&icicle.tree, profile, false, style->threads) && tree_index(&icicle.tree) &&
              tree_find_level(&icicle.tree, &icicle.p_level) && draw(&icicle, name, callers, out);
    tree_free(&icicle.tree);
    vec_free(&icicle.level);
    vec_free(&icicle.below);
    buf_free(&icicle.label);
    buf_free(&icicle.figure);
    return ok;
}
