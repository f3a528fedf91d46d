#include "draw/verdicts.h"

// The viewer must find the same level, and has no time to visit more frames than this.
enum { MOST_VISITS = 20000 };

struct judge {
    const struct tree *tree;
    VEC(weight_t) values;       // one for each column
    VEC(struct branch) waiting; // frames that could be significant, and have yet to be visited
    VEC(double) tests;          // the least p-value of each such frame
};

static void clear_values(struct judge *j) {
    memset(j->values.at, 0, j->values.len * sizeof *j->values.at);
}

static void add_values(struct judge *j, struct branch branch) {
    for (size_t column = 0; column < j->values.len; column++)
        j->values.at[column] += tree_column(j->tree, branch, column);
}

static struct quantity inclusive_quantity(struct judge *j, struct branch branch) {
    clear_values(j);
    add_values(j, branch);
    return noise_quantity(j->tree->profile, j->values.at);
}

// A function's own weight is that of the stacks that it ends, which come first in a reversed tree.
static struct quantity self_quantity(struct judge *j, struct branch branch) {
    clear_values(j);
    if (!j->tree->from_leaf) {
        for (struct branch part = {0}; tree_next(j->tree, branch, &part);)
            if (tree_is_self(j->tree, part))
                add_values(j, part);
    } else if (branch.depth == 1) {
        add_values(j, branch);
    }
    return noise_quantity(j->tree->profile, j->values.at);
}

// Counts a frame as a test, unless it is too light ever to be significant. Then so are its callees.
static bool add_test(struct judge *j, struct branch branch) {
    struct quantity quantity = inclusive_quantity(j, branch);
    double least = noise_least_p_value(&quantity);
    if (least > NOISE_LEVEL)
        return true;
    return vec_push(&j->tests, least) && vec_push(&j->waiting, branch);
}

static bool visit_callees(struct judge *j, struct branch parent) {
    for (struct branch part = {0}; tree_next(j->tree, parent, &part);) {
        if (tree_is_self(j->tree, part))
            continue;
        // A frame with all of its caller's stacks is the same test again.
        bool is_same_test = part.start == parent.start && part.end == parent.end;
        bool ok = is_same_test ? vec_push(&j->waiting, part) : add_test(j, part);
        if (!ok)
            return false;
    }
    return true;
}

// Frames count whether they are drawn or not, so that the picture's width changes no verdict.
static bool find_level(struct judge *j, double *level) {
    if (!add_test(j, tree_root(j->tree)))
        return false;
    for (size_t visits = 0; j->waiting.len; visits++) {
        if (visits == MOST_VISITS) {
            // No tree has more tests than twice its stacks.
            *level = NOISE_LEVEL / (2 * (double)j->tree->order.len);
            return true;
        }
        if (!visit_callees(j, j->waiting.at[--j->waiting.len]))
            return false;
    }
    *level = noise_tarone_level(j->tests.at, j->tests.len);
    return true;
}

static bool judge_boxes(struct judge *j, struct verdicts *verdicts, const struct layout *layout) {
    vec_each (box, &layout->boxes) {
        struct quantity inclusive = inclusive_quantity(j, box->branch);
        struct quantity self = self_quantity(j, box->branch);
        struct box_verdicts both = {noise_judge(&inclusive), noise_judge(&self)};
        if (!vec_push(&verdicts->boxes, both))
            return false;
    }
    return true;
}

bool verdicts_build(struct verdicts *verdicts, const struct layout *layout) {
    struct judge j = {.tree = &layout->tree};
    bool ok = vec_extend(&j.values, profile_columns(j.tree->profile)) &&
              find_level(&j, &verdicts->level) && judge_boxes(&j, verdicts, layout);
    vec_free(&j.values);
    vec_free(&j.waiting);
    vec_free(&j.tests);
    return ok;
}

bool verdicts_accept(const struct verdicts *verdicts, const struct verdict *verdict) {
    return verdict->p <= verdicts->level;
}

void verdicts_free(struct verdicts *verdicts) {
    vec_free(&verdicts->boxes);
}
