// Whole zlib streams in memory. libdeflate does this several times as fast as zlib, where the
// build has it.
#pragma once

#include "base/buf.h"

// Replaces the buffer's contents. Favours speed.
bool deflate_whole(struct buf *out, struct str bytes);
// False unless the stream is sound and gives exactly `size` bytes.
bool inflate_whole(struct str stream, void *out, size_t size);
