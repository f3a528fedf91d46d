// The decoder that undoes gzip and zstd as an input is read.
#pragma once

#include "base/input_buffer.h"

// So many bytes show whether a stream is compressed.
enum { COMPRESSION_MAGIC_SIZE = 4 };

// Returns the compression of a stream that starts with these bytes.
enum compression compression_of(struct str head);

// Puts a decompressor of this kind on top of an input.
bool decompress_input(struct input *in, enum compression kind);
