// Tells event text from folded text. Either may have stray lines of the other kind.
#pragma once

#include "base/input.h"

// Returns whether events outnumber folded stacks in the first lines of an input, of which nothing
// is consumed. A tool that passes events on as they come sets `is_live`: it then does not wait for
// more lines if all that have arrived are events.
bool input_holds_events(struct input *in, bool is_live);

// Fails, with the pipeline that gives an input's events the weights that `tool` needs.
bool refuse_weightless_events(const struct input *in, const char *tool);
