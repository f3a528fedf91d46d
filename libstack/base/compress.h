// Streaming gzip and zstd compression.
#pragma once

#include "base/input.h"

struct compressor;

struct compressor *compressor_new(enum compression kind);
// Replaces `bytes` with the next part of the stream, which is valid until the next call.
bool compressor_run(struct compressor *compressor, struct str *bytes, bool last);
void compressor_free(struct compressor *compressor);
