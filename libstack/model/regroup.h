// Turns the order of sorted text into that of a call tree. In both, the rows under one callee are
// neighbours. They differ only in the order of some siblings, such as fire and fire2.
#pragma once

#include "model/ranks.h"

// Changes `order` from the numbers of all rows, ascending, to the order of ranks that run from the
// root. The rows must be in the order of their text. Returns false if memory runs out.
bool regroup_rows(const struct ranks *ranks, uint32_t *order);
