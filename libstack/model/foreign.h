// Notices input that was meant for another tool. It only has to be sure, not complete: whatever
// it misses fails later, as unreadable.
#pragma once

#include "base/input.h"

// Fails with the pipeline to use in front of `tool`.
bool refuse_foreign(struct input *in, const char *tool, bool takes_events);

// Random bytes hold a line or two of any text format. Zeros do not count: a crash leaves them in
// text.
bool looks_binary(struct str head);
