// Opens files, pipes and memory as inputs, decompressed and turned into UTF-8 on the way.
// base/input_buffer.h has the functions that read them.
#pragma once

#include "base/input_buffer.h"

// Opens a path, or standard input for "-", with the decoders that its first bytes call for. The
// path is borrowed. Call input_close whether or not any function of this header succeeds.
bool input_open(struct input *in, const char *path, struct diag *diag);

// Opens a path in the same way, but takes its bytes as they are.
bool input_open_raw(struct input *in, const char *path, struct diag *diag);

// Opens a copy of some bytes, with decoders. The name, which is borrowed, is for messages.
bool input_open_memory(struct input *in, const char *name, struct str bytes, struct diag *diag);
