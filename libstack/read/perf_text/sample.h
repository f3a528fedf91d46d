// Builds the current sample of perf text, and hands it to the collector. The functions return
// false on failure. A spoilt sample is a failure only under --strict.
#pragma once

#include "read/perf_text/state.h"

// The faults of a line that belongs to no sample, and of a sample that such text has torn.
#define STRAY_TEXT "the line is neither a sample's header nor a frame"
#define TORN_TEXT "other text breaks into this sample; keep perf's standard error out of the input"

// Finishes the open sample, and begins another at this line. `header` is NULL if it has none.
bool text_start_sample(struct text_state *s, const struct sample_header *header, uint64_t line);

// Appends one or more frames to the open sample, given their ids in `distinct`.
bool text_add_frames(struct text_state *s, const uint32_t *ids, uint32_t count);

// Marks the sample to be skipped for this reason, unless it has a fault already.
void text_spoil(struct text_sample *sample, const char *fault);

// Hands the open sample on, or counts it as damage. Does nothing if none is open.
bool text_finish_sample(struct text_state *s);
