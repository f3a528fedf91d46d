// How a name that the user gives matches an event's name, such as cpu_core/cycles/P.
#pragma once

#include "base/buf.h"

// Returns whether `wanted` names the event. A bare name matches any modifiers and terms; those
// that are given must match.
bool metric_matches(struct str wanted, struct str event);

// Appends the name under which an event is counted: the halves of a hybrid CPU share one.
void metric_canonical(struct buf *out, struct str event);

// Returns an event's name without its PMU, terms and modifiers.
struct str metric_base(struct str event);
