// Finds a stack in a profile by the order in which its rows arrived; see `enum arrival`.
#pragma once

#include "model/profile.h"

// Sets `number` to the stack's row. If it has none, that is `rows.len`, and the caller must add it
// there. Returns false if the order no longer tells, and from then on.
bool arrival_find(struct profile *profile, struct stored_stack stack, size_t *number);
