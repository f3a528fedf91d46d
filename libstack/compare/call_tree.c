// One function's callers or callees, as an indented tree.
#include "compare/changes.h"
#include "model/tree.h"

enum { MOST_SUGGESTED = 5, FIGURE_COLUMNS = AMOUNT_WIDTH + 10, DEEPEST_INDENT = 300 };

// Where a line stands among its siblings.
enum place { ONLY_CHILD, MIDDLE_CHILD, LAST_CHILD };

// What is drawn before a line's name, and what its descendants inherit there.
static const struct {
    const char *own;
    const char *inherited;
} connectors[] = {
    [ONLY_CHILD] = {"", ""},
    [MIDDLE_CHILD] = {"|- ", "|  "},
    [LAST_CHILD] = {"`- ", "   "},
};

// The function around which the stacks are turned.
struct pivot {
    const struct profile *profile;
    struct str name;
    bool callers;
    VEC(bool) matches; // by name
    bool is_known;     // some name matches, though it may be in no stack
};

struct line {
    struct branch branch;
    weight_t size;
    size_t indent; // the length of the prefix that it inherits
    enum place place;
};

struct printer {
    const struct text_style *style;
    struct tree tree;
    struct sides total; // of the whole profile
    double level;       // the largest p-value that is significant
    VEC(struct line) waiting;
    struct buf prefix;
    size_t omitted;
};

static bool find_matches(struct pivot *pivot) {
    if (!vec_extend(&pivot->matches, intern_count(&pivot->profile->names)))
        return false;
    for (size_t id = 0; id < pivot->matches.len; id++) {
        struct str name = profile_name(pivot->profile, id);
        pivot->matches.at[id] =
            str_eq(name, pivot->name) || str_eq(name_without_mark(name), pivot->name);
        pivot->is_known |= pivot->matches.at[id];
    }
    return true;
}

// From the outermost call, so that a recursive stack counts once.
static bool turn_at_pivot(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    const struct pivot *pivot = context;
    size_t at = 0;
    while (at < frames->len && !pivot->matches.at[frames->at[at]])
        at++;
    *keep = at < frames->len;
    if (!*keep)
        return true;
    if (!pivot->callers) {
        ids_keep(frames, frames->at + at, frames->len - at);
        return true;
    }
    frames->len = at + 1;
    ids_reverse(frames->at, frames->len);
    return true;
}

static bool refuse_name(const struct profile *profile, const char *name, struct diag *diag) {
    struct buf similar = {0};
    size_t count = 0;
    for (size_t id = 0; id < intern_count(&profile->names); id++) {
        struct str candidate = profile_name(profile, id);
        if (!strcasestr(candidate.ptr, name))
            continue;
        buf_list_item(&similar, str_upto(candidate, 200));
        count++;
        if (count == MOST_SUGGESTED)
            break;
    }
    if (similar.len)
        diag_describe(diag, "no function is called %s; give a whole name, such as: %s", name,
                      buf_cstr(&similar));
    else
        diag_describe(diag, "no function is called %s; `stacktop -n 0` lists them", name);
    buf_free(&similar);
    return false;
}

bool call_tree_turn(struct profile *profile, const char *name, bool callers, struct diag *diag) {
    struct pivot pivot = {.profile = profile, .name = str_of(name), .callers = callers};
    bool ok = find_matches(&pivot) && profile_restack(profile, turn_at_pivot, &pivot);
    vec_free(&pivot.matches);
    if (!ok)
        return false;
    if (profile->rows.len)
        return true;
    if (pivot.is_known)
        return diag_fail(diag, "%s is in no stack that counts here; see --user and --metric", name);
    return refuse_name(profile, name, diag);
}

// The heaviest is printed first, so it goes last.
static int compare_lines(const void *left, const void *right) {
    const struct line *a = left;
    const struct line *b = right;
    if (a->size != b->size)
        return COMPARE(a->size, b->size);
    return COMPARE(b->branch.start, a->branch.start);
}

// Sorts a branch's children, and gives each its place.
static void arrange(const struct printer *p, struct branch parent, struct line *children,
                    size_t count) {
    qsort(children, count, sizeof *children, compare_lines);
    children[0].place = LAST_CHILD;
    // A chain of single calls is not indented further, or deep stacks would leave the screen.
    bool is_sole_call = count == 1 && children[0].size == tree_amounts(&p->tree, parent).size;
    if (is_sole_call && parent.depth > 1)
        children[0].place = ONLY_CHILD;
    if (parent.depth == 0)
        for (size_t i = 0; i < count; i++)
            children[i].place = ONLY_CHILD;
}

static enum ink ink_of_change(weight_t change) {
    if (change > 0)
        return INK_GREW;
    if (change < 0)
        return INK_SHRANK;
    return INK_NONE;
}

static bool queue_children(struct printer *p, struct branch parent) {
    size_t first = p->waiting.len;
    weight_t whole = MAX(weight_abs(p->total.after), weight_abs(p->total.before));
    for (struct branch part = {0}; tree_next(&p->tree, parent, &part);) {
        struct line line = {part, tree_amounts(&p->tree, part).size,
                            MIN(p->prefix.len, DEEPEST_INDENT), MIDDLE_CHILD};
        if (tree_is_self(&p->tree, part))
            continue;
        if (parent.depth && weight_percent(line.size, whole) < p->style->threshold)
            p->omitted++;
        else if (!vec_push(&p->waiting, line))
            return false;
    }
    size_t count = p->waiting.len - first;
    if (count)
        arrange(p, parent, p->waiting.at + first, count);
    return true;
}

// Returns how many columns were filled.
static size_t add_change(const struct printer *p, struct branch branch, struct buf *out) {
    const struct profile *profile = p->tree.profile;
    struct amounts amounts = tree_amounts(&p->tree, branch);
    weight_t change = amounts.weight - amounts.before;
    bool is_noise = branch_is_noise(&p->tree, branch, p->level);
    text_ink(out, p->style, is_noise ? INK_DIM : ink_of_change(change));
    text_amount(out, profile, change, true);
    if (!noise_is_known(profile))
        return AMOUNT_WIDTH;
    text_margin(out, profile, branch_interval(&p->tree, branch));
    buf_text(out, is_noise ? " ~" : "  ");
    return 2 * AMOUNT_WIDTH + 2;
}

static void add_notes(const struct printer *p, struct buf *out) {
    const struct profile *profile = p->tree.profile;
    if (profile->header.scale)
        changes_totals(out, profile, p->total);
    if (noise_is_known(profile))
        buf_text(out, "Changes have their 95% interval, and ~ marks those within noise.\n");
    changes_basis(out, profile);
}

static void add_line(struct printer *p, const struct line *line, struct buf *out) {
    const struct profile *profile = p->tree.profile;
    struct amounts amounts = tree_amounts(&p->tree, line->branch);
    buf_printf(out, "%7.2f%%", weight_percent(amounts.weight, p->total.after));
    text_amount(out, profile, amounts.weight, false);
    size_t used = FIGURE_COLUMNS;
    if (profile_is_diff(profile))
        used += add_change(p, line->branch, out);

    p->prefix.len = MIN(p->prefix.len, line->indent);
    text_ink(out, p->style, INK_DIM);
    buf_printf(out, "  %s%s", buf_cstr(&p->prefix), connectors[line->place].own);
    text_ink(out, p->style, INK_NONE);
    buf_text(&p->prefix, connectors[line->place].inherited);
    struct str name = profile_name(profile, tree_name(&p->tree, line->branch));
    text_name(out, p->style, name, used + p->prefix.len);
}

static bool print_tree(struct printer *p, struct output *out) {
    if (!queue_children(p, tree_root(&p->tree)))
        return false;
    for (size_t printed = 0; p->waiting.len && printed < p->style->rows; printed++) {
        struct line line = p->waiting.at[--p->waiting.len];
        add_line(p, &line, &out->buf);
        if (p->prefix.failed || !queue_children(p, line.branch) || !output_spill(out))
            return false;
    }
    if (p->waiting.len)
        buf_text(&out->buf, "and more; -n 0 shows all\n");
    if (p->omitted)
        buf_printf(&out->buf, "%zu branch%s under %g%% not shown; see --threshold\n", p->omitted,
                   p->omitted == 1 ? "" : "es", p->style->threshold);
    add_notes(p, &out->buf);
    return true;
}

bool call_tree_write(struct profile *profile, const char *name, bool callers,
                     const struct text_style *style, struct output *out) {
    struct printer p = {.style = style};
    if (!profile_total(profile, &p.total, out->diag))
        return false;
    if (!call_tree_turn(profile, name, callers, out->diag))
        return false;
    bool ok = tree_sort(&p.tree, profile, false, style->threads) && tree_index(&p.tree) &&
              tree_find_level(&p.tree, &p.level) && print_tree(&p, out);
    tree_free(&p.tree);
    vec_free(&p.waiting);
    buf_free(&p.prefix);
    return ok;
}
