// Rewrites of frame names.
#pragma once

#include "model/profile.h"

// Appends a name's new form.
typedef void rewrite_fn(struct buf *out, struct str name);

// Without template arguments and package paths.
rewrite_fn name_shortened;
// Without what differs between two runs or builds of one program: addresses and serial numbers.
rewrite_fn name_evened;

// Rewrites every name once, and merges the stacks that become equal.
bool profile_rewrite_names(struct profile *profile, rewrite_fn *rewrite);
