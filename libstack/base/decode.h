// The decoders that an input gets when its first bytes call for them.
#pragma once

#include "base/input_buffer.h"

// Puts decoders on a newly opened input, to undo gzip, zstd, UTF-16, a byte-order mark and lines
// that end in a lone CR. It reads the first bytes, so it may wait or fail.
bool decode_as_needed(struct input *in);
