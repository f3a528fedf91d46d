// Turns the text that a tracepoint or probe prints into event fields.
#pragma once

#include "collect/collector.h"

// Appends the fields. Text that has no names is kept whole, as `payload`.
void perf_payload_fields(struct buf *fields, struct str event, struct str payload);

// Hands on a context switch, given an event with its thread and time.
bool perf_add_switch(struct collector *collector, struct event event, bool out, bool preempted);
