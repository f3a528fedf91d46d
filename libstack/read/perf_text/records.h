// The serial half of the perf text reader: decides which sample each record belongs to, and which
// samples are damaged. The functions return false on failure.
#pragma once

#include "read/perf_text/chunk.h"
#include "read/perf_text/state.h"

// Takes in the next chunk of the input. The open sample may still borrow from it afterwards.
bool text_accept_chunk(struct text_state *s, struct perf_chunk *chunk);

// Takes in the end of the input, which finishes the last sample.
bool text_accept_end(struct text_state *s);
