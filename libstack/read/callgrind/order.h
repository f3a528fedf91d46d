// Puts the functions of a call graph in an order in which callers come first.
#pragma once

#include "read/callgrind/graph.h"

// Appends every function to `order`, given the same calls by caller and by callee. Only a call
// within a cycle can lead backwards, and a cycle is entered where most cost flows into it.
bool order_functions(const struct call_index *out, const struct call_index *in, id_vec *order);
