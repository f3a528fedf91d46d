// The decoders that an input gets when its first bytes call for them.
#pragma once

#include "base/input.h"

// Undoes gzip, zstd, UTF-16, a byte-order mark and lines that end in a lone CR.
bool decode_as_needed(struct input *in);
