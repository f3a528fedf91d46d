#include "reshape/trim.h"

#include "model/tree.h"

#define OTHER_NAME "[other]"

// Where the stacks are to be cut.
struct cuts {
    id_vec depths;   // how many frames to keep, by row
    size_t next_row; // rows are restacked in order
    uint32_t other;  // the name for a stack of which nothing is kept
};

// A walk down a tree, through the branches that are large enough to stay.
struct walk {
    struct tree tree;
    weight_t total;
    double percent;
    VEC(struct branch) waiting;
};

static bool stays(const struct walk *walk, struct branch part) {
    if (tree_is_self(&walk->tree, part))
        return false;
    weight_t size = tree_amounts(&walk->tree, part).size;
    return weight_percent(size, walk->total) >= walk->percent;
}

static bool visit(struct walk *walk, struct branch parent, id_vec *depths) {
    struct branch part = {0};
    while (tree_next(&walk->tree, parent, &part)) {
        if (stays(walk, part)) {
            if (!vec_push(&walk->waiting, part))
                return false;
            continue;
        }
        for (size_t i = part.start; i < part.end; i++)
            depths->at[walk->tree.order.at[i]] = (uint32_t)parent.depth;
    }
    return true;
}

static bool walk_tree(struct walk *walk, id_vec *depths) {
    struct branch root = tree_root(&walk->tree);
    walk->total = tree_amounts(&walk->tree, root).size;
    if (!vec_extend(depths, walk->tree.order.len) || !vec_push(&walk->waiting, root))
        return false;
    while (walk->waiting.len) {
        struct branch parent = vec_last(&walk->waiting);
        walk->waiting.len--;
        if (!visit(walk, parent, depths))
            return false;
    }
    return true;
}

static bool find_cuts(struct profile *profile, double percent, int threads, id_vec *depths) {
    struct walk walk = {.percent = percent};
    bool ok = tree_sort(&walk.tree, profile, false, threads) && tree_index(&walk.tree) &&
              walk_tree(&walk, depths);
    tree_free(&walk.tree);
    vec_free(&walk.waiting);
    return ok;
}

static bool cut_stack(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    struct cuts *cuts = context;
    frames->len = cuts->depths.at[cuts->next_row];
    cuts->next_row++;
    *keep = true;
    if (frames->len)
        return true;
    return vec_push(frames, cuts->other);
}

bool profile_trim(struct profile *profile, double percent, int threads) {
    struct cuts cuts = {.other = intern_add(&profile->names, STR(OTHER_NAME))};
    if (cuts.other == NO_ID)
        return false;
    bool ok = find_cuts(profile, percent, threads, &cuts.depths) &&
              profile_restack(profile, cut_stack, &cuts);
    vec_free(&cuts.depths);
    return ok;
}
