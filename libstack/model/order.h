// Sorts a profile's rows.
#pragma once

#include "model/profile.h"

// The ways in which rows can be sorted.
enum row_order {
    ORDER_BYTEWISE,  // as the text of the stacks; puts fire2 between fire and fire;vent
    ORDER_BY_FRAME,  // frame by frame from the root, so that a function's callees stay together
    ORDER_FROM_LEAF, // the same from the leaf
};

// Fills `order` with row numbers. The rows of an unmerged profile stay as they are.
// Returns false if memory runs out.
bool profile_order(const struct profile *profile, enum row_order kind, int threads, id_vec *order);
