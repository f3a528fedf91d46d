#include "reshape/trim.h"

#include "model/tree.h"

struct cuts {
    size_t next_row; // rows are restacked in order
    id_vec depths;   // to keep, by row
    uint32_t other;
};

static bool find_cuts(const struct tree *tree, double percent, id_vec *depths) {
    VEC(struct branch) waiting = {0};
    weight_t total = tree_amounts(tree, tree_root(tree)).size;
    bool ok = vec_extend(depths, tree->order.len) && vec_push(&waiting, tree_root(tree));
    while (ok && waiting.len) {
        struct branch parent = waiting.at[--waiting.len];
        for (struct branch part = {0}; ok && tree_next(tree, parent, &part);) {
            if (!tree_is_self(tree, part) &&
                weight_percent(tree_amounts(tree, part).size, total) >= percent)
                ok = vec_push(&waiting, part);
            else
                for (size_t i = part.start; i < part.end; i++)
                    depths->at[tree->order.at[i]] = (uint32_t)parent.depth;
        }
    }
    vec_free(&waiting);
    return ok;
}

static bool cut_stack(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    struct cuts *cuts = context;
    frames->len = cuts->depths.at[cuts->next_row++];
    *keep = true;
    return frames->len || vec_push(frames, cuts->other);
}

bool profile_trim(struct profile *profile, double percent, int threads) {
    struct tree tree = {0};
    struct cuts cuts = {.other = intern_add(&profile->names, STR("[other]"))};
    bool ok = cuts.other != NO_ID && tree_sort(&tree, profile, false, threads) &&
              tree_index(&tree) && find_cuts(&tree, percent, &cuts.depths);
    tree_free(&tree);
    ok = ok && profile_restack(profile, cut_stack, &cuts);
    vec_free(&cuts.depths);
    return ok;
}
