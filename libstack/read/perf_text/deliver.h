// Gives finished samples and context switches to the collector.
//
// In the text of `perf script --no-merge-callchains`, a call chain may end in a cookie. Its user
// part then comes later, in a record with the same cookie. Such a sample waits here, and so does
// all that follows it on its thread, to keep the order. The functions return false on failure.
#pragma once

#include "read/perf_text/state.h"

// Delivers the current sample. If that is a deferred call chain, it delivers those that wait for
// it.
bool text_deliver_sample(struct text_state *s);

// Delivers a PERF_RECORD_SWITCH line.
bool text_deliver_switch(struct text_state *s, const struct sample_header *header);

// Delivers all that still waits at the end of the input, and warns of the missing user stacks.
bool text_deliver_rest(struct text_state *s);

// Frees all that still waits.
void text_drop_waiting(struct text_state *s);
