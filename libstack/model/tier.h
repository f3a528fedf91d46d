// The tiers of JavaScript engines and of the JVM, as they show in names.
#pragma once

#include "base/buf.h"

// How far an engine has compiled a function. TIER_NONE is for names that do not say.
enum tier { TIER_NONE, TIER_INTERPRETED, TIER_BASELINE, TIER_MIDDLE, TIER_OPTIMISED };

// Returns the tier that a frame's name shows, in V8's or SpiderMonkey's way.
enum tier name_tier(struct str name);

// Returns whether a name has async-profiler's mark of an interpreted method, _[0], or of one that
// C1 compiled, _[1].
bool name_has_java_tier(struct str name);

// Appends the name that all tiers of the function share. For Java, that has the mark _[j].
void name_without_tier(struct buf *out, struct str name);
