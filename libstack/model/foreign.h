// Notices input that was meant for another tool. It only has to be sure, not complete: whatever
// it misses fails later, as unreadable.
#pragma once

#include "base/input.h"

// Fails, with the pipeline to use in front of `tool`, if the input is not our own text. It
// consumes nothing.
bool refuse_foreign(struct input *in, const char *tool);
