// Rewrites of frame names.
#pragma once

#include "model/profile.h"

// Appends a name's new form.
typedef void rewrite_fn(struct buf *out, struct str name);

// Writes a name without template arguments and package paths.
rewrite_fn name_shortened;
// Writes a name without what differs between two runs or builds of one program: addresses and
// serial numbers.
rewrite_fn name_evened;

// Rewrites every name once, and merges the stacks that become equal. A name that would become
// empty stays as it is. Fails only for lack of memory.
bool profile_rewrite_names(struct profile *profile, rewrite_fn *rewrite);
