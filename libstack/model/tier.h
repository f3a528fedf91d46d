// The tiers of JavaScript engines, as they show in names.
#pragma once

#include "base/buf.h"

enum tier { TIER_NONE, TIER_INTERPRETED, TIER_BASELINE, TIER_MIDDLE, TIER_OPTIMISED };

enum tier name_tier(struct str name);
// Appends the name that all tiers of the function share.
void name_without_tier(struct buf *out, struct str name);
