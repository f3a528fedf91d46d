// Finds the counter samples in trace events.
#pragma once

#include "base/vec.h"
#include "syntax/trace.h"

// All its text is as JSON has it, and lasts until the next event.
struct counter_sample {
    struct str name;  // a string's inside
    struct str value; // a finite number
};

struct sampler {
    struct str prefix;
    struct diag *diag;
    const char *input_name;

    VEC(struct counter_sample) samples; // of the latest event
    struct buf other_args;              // its remaining members, joined by commas
    struct buf counter_events;          // a counter event for each sample, each ending in NUL
    struct str expected; // those of them that the input has not shown to be there already
    struct buf texts;
    uint64_t unusable, first_unusable_line;
};

// Sets `samples` to those in an instant event's prefixed args.
bool sampler_take(struct sampler *sampler, const struct trace_event *event);
// Whether this is the counter event that the last samples would give, as after a run with --keep.
bool sampler_is_repeat(struct sampler *sampler, const struct trace_event *event);
// Appends a value as a JSON number. False if it is no finite number.
bool counter_value(struct buf *out, struct str value);
// Reports unusable values, and input that is no trace.
bool sampler_finish(const struct sampler *sampler, const struct trace_summary *summary);
void sampler_free(struct sampler *sampler);
