// Streaming gzip and zstd compression.
#pragma once

#include "base/input_buffer.h"

// The state of one compressed stream.
struct compressor;

// Starts a stream, or returns NULL on failure. The name, which is borrowed, is for messages.
struct compressor *compressor_new(enum compression kind, const char *name, struct diag *diag);

// Compresses `bytes`, and replaces them with the next part of the stream, which is valid until the
// next call. The call with `last` set ends the stream.
bool compressor_run(struct compressor *compressor, struct str *bytes, bool last);

// Frees a compressor, which may be NULL.
void compressor_free(struct compressor *compressor);
