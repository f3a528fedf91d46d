// Turns the text that a tracepoint or probe prints into event fields.
#pragma once

#include "collect/collector.h"

// Appends the fields. Text that has no names is kept whole, as `payload`.
void perf_payload_fields(struct buf *fields, struct str event, struct str payload);

// Hands on a context switch, given an event with its thread and time.
bool perf_add_switch(struct collector *collector, struct event event, bool out, bool preempted);

// Appends one field whose key and value are already apart.
void perf_payload_field(struct buf *fields, struct str key, struct str value);

// Hands on a sample. The closing summaries of `perf record --off-cpu` lose their made-up time,
// which is negative here; under --time they are left out, and counted in `health`.
bool perf_add_sample(struct collector *collector, uint32_t metric, struct event *event);

// Declares a perf event as a metric, and returns its id.
uint32_t perf_metric(struct collector *collector, struct str event_name);
