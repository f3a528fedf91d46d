// One pass finds the forks of the call tree, the deepest first. Where the parts of a fork are in
// the wrong order, they move, each with all its rows.
#include "model/regroup.h"

#include "base/sort.h"

// Neighbouring rows that are in order among themselves. The next part's start ends them.
struct part {
    uint32_t start;    // the number of the first row, and the place of the part in the result
    uint32_t parting;  // the depth at which it differs from the part before
    bool is_misplaced; // it belongs before that one
};

struct regrouper {
    const struct ranks *ranks;
    uint32_t *order;
    VEC(struct part) parts; // of the forks that are open; their partings never fall
    keyed_vec ranked;       // those of one fork, each as its rank and its index
    id_vec moved;           // the rows of that fork, in their new order
};

// Sorts the parts from index `first` on by their frames at `depth`. The last ends before row `end`.
static bool move_parts(struct regrouper *r, size_t first, size_t depth, size_t end) {
    const struct part *parts = r->parts.at;
    r->ranked.len = 0;
    for (size_t i = first; i < r->parts.len; i++) {
        uint32_t rank = rank_at(r->ranks, ranks_stack(r->ranks, parts[i].start), depth);
        if (!vec_push(&r->ranked, (struct keyed){rank, i}))
            return false;
    }
    if (!sort_keyed(&r->ranked))
        return false;

    r->moved.len = 0;
    vec_each (item, &r->ranked) {
        size_t i = item->value;
        size_t part_end = i + 1 < r->parts.len ? parts[i + 1].start : end;
        if (!ids_append(&r->moved, r->order + parts[i].start, part_end - parts[i].start))
            return false;
    }
    assert(r->moved.at);
    memcpy(r->order + parts[first].start, r->moved.at, r->moved.len * sizeof *r->order);
    return true;
}

// Joins the parts of each fork that lies at `depth` or deeper. They end before row `end`.
static bool close_forks(struct regrouper *r, size_t depth, size_t end) {
    const struct part *parts = r->parts.at;
    while (r->parts.len > 1 && vec_last(&r->parts).parting >= depth) {
        size_t first = r->parts.len - 1;
        size_t fork = parts[first].parting;
        bool must_move = false;
        for (; first > 0 && parts[first].parting == fork; first--)
            must_move |= parts[first].is_misplaced;
        if (must_move && !move_parts(r, first, fork, end))
            return false;
        r->parts.len = first + 1;
    }
    return true;
}

static bool walk_rows(struct regrouper *r) {
    size_t count = r->ranks->profile->rows.len;
    if (!vec_push(&r->parts, (struct part){0}))
        return false;
    for (size_t row = 1; row < count; row++) {
        struct stored_stack previous = ranks_stack(r->ranks, row - 1);
        struct stored_stack stack = ranks_stack(r->ranks, row);
        size_t depth = ranks_parting(r->ranks, previous, stack);
        struct part part = {.start = (uint32_t)row, .parting = (uint32_t)depth};
        part.is_misplaced = rank_at(r->ranks, previous, depth) > rank_at(r->ranks, stack, depth);
        if (!close_forks(r, depth + 1, row) || !vec_push(&r->parts, part))
            return false;
    }
    return close_forks(r, 0, count);
}

bool regroup_rows(const struct ranks *ranks, uint32_t *order) {
    assert(!ranks->from_leaf && ranks->profile->arrival == ARRIVED_SORTED);
    struct regrouper r = {.ranks = ranks, .order = order};
    bool ok = walk_rows(&r);
    vec_free(&r.parts);
    vec_free(&r.ranked);
    vec_free(&r.moved);
    return ok;
}
