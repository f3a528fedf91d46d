// Recognises what perf and its helpers write to standard error. With `2>&1` that lands anywhere in
// the text of `perf script`, most often in mid-line, because standard output is buffered.
#pragma once

#include "base/str.h"

// The index at which a message starts in the line, or the line's length if it holds none we know.
size_t perf_message_start(struct str line);

// Tells whether a frame's line, which does not end in an object, ends in a message instead.
bool perf_message_ends_frame(struct str line);
