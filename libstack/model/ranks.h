// Names are ranked once, so that sorting rows compares only numbers.
#pragma once

#include <assert.h>

#include "model/order.h"

// How one profile's rows compare, in one order.
struct ranks {
    const struct profile *profile; // borrowed
    bool from_leaf;                // depths count from the leaf
    id_vec by_token; // from 1. A token is a name's id, doubled, plus one if more frames follow.
};

// Ranks a profile's names. Returns false if memory runs out. Free the ranks either way.
bool ranks_build(struct ranks *ranks, const struct profile *profile, enum row_order kind);

// Frees what the ranks hold.
void ranks_free(struct ranks *ranks);

// Returns the stack of the row with this number.
static inline struct stored_stack ranks_stack(const struct ranks *ranks, size_t row) {
    return profile_row(ranks->profile, row)->stack;
}

// Returns the index of the frame that stands at a depth.
static inline size_t ranks_index(const struct ranks *ranks, struct stored_stack stack,
                                 size_t depth) {
    return ranks->from_leaf ? stack.depth - 1 - depth : depth;
}

// Returns the rank of the frame at a depth, which the stack must reach.
static inline uint32_t rank_at(const struct ranks *ranks, struct stored_stack stack, size_t depth) {
    size_t token = 2 * (size_t)stored_frame(stack, ranks_index(ranks, stack, depth));
    if (depth + 1 < stack.depth)
        token++;
    assert(ranks->by_token.at);
    return ranks->by_token.at[token];
}

// Returns the depth at which the ranks of two distinct stacks first differ. Both reach it.
size_t ranks_parting(const struct ranks *ranks, struct stored_stack a, struct stored_stack b);

// Returns whether one row comes before another.
bool ranks_precede(const struct ranks *ranks, size_t row, size_t other_row);
