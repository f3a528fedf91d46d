// What the readers of perf text and perf.data share: the fields in the text that a tracepoint or
// probe prints, and the way that perf's events reach the collector.
#pragma once

#include "collect/collector.h"

// Appends the fields of an event's payload. Text that has no names is kept whole, as `payload`.
void perf_payload_fields(struct buf *fields, struct str event, struct str payload);

// Appends one field whose key and value are already apart.
void perf_payload_field(struct buf *fields, struct str key, struct str value);

// Declares a perf event as a metric, and returns its id, or NO_ID on failure.
uint32_t perf_metric(struct collector *collector, struct str event_name);

// Hands on a sample, and returns false on failure. The closing summaries of `perf record --off-cpu`
// lose their made-up time, which is negative here, and so --time leaves them out.
bool perf_add_sample(struct collector *collector, uint32_t metric, struct event *event);

// Hands on a context switch, given an event with its thread and time. Returns false on failure.
bool perf_add_switch(struct collector *collector, struct event event, bool out, bool preempted);
