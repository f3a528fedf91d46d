// What all readers of lines share.
#pragma once

#include "collect/collector.h"

// Takes one line, without its ending. The text lasts only for the call. False stops the loop.
typedef bool line_handler(void *state, struct str line);

// Passes each line of the input to `accept`, and lets events flow on whenever the input pauses.
bool read_each_line(struct input *in, struct collector *collector, line_handler *accept,
                    void *state);

// Fails, naming the line that was read last.
bool refuse_line(const struct input *in, const char *fault);
