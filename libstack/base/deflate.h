// Whole zlib streams in memory. libdeflate does this several times as fast as zlib, where the
// build has it.
#pragma once

#include "base/buf.h"

// Replaces the buffer's contents with the bytes as a zlib stream, favouring speed over size. It
// fails only if memory runs out.
bool deflate_whole(struct buf *out, struct str bytes);

// Unpacks a zlib stream into `out`. Returns false unless it is sound and gives exactly `size`
// bytes; the caller describes that.
bool inflate_whole(struct str stream, void *out, size_t size);
