// Finds the counter samples in trace events.
#pragma once

#include "base/vec.h"
#include "syntax/trace.h"

// One value of a counter. All its text is as JSON has it, and lasts until the next event.
struct counter_sample {
    struct str name;  // This is a string's inside.
    struct str value; // This is a finite number.
};

// Takes a trace's events one by one, and holds what it found in the latest.
struct sampler {
    struct str prefix;                  // The keys of counters start with it.
    struct diag *diag;                  // Failures and warnings go there.
    const char *input_name;             // It is for messages.
    VEC(struct counter_sample) samples; // These are the latest event's.
    struct buf other_args;              // These are its remaining args, joined by commas.
    struct buf counter_events;          // It has an event for each sample, each ending in NUL.
    struct str expected;                // This is the part of those that the input has not shown.
    struct buf values;                  // It holds the samples' values, one after another.
    uint64_t unusable;                  // So many values could not be made into samples.
    uint64_t first_unusable_line;       // The first of them is on this line.
};

// Makes a sampler for one input. It borrows the prefix.
void sampler_init(struct sampler *sampler, const struct input *in, const char *prefix);
// Sets `samples` to those in an instant event's prefixed args. Returns false if memory runs out.
bool sampler_take(struct sampler *sampler, const struct trace_event *event);
// Returns whether this is the next counter event that the last samples would give, as after a run
// with --keep. Ask once for each event, because it moves on through `expected`.
bool sampler_is_repeat(struct sampler *sampler, const struct trace_event *event);
// Counts a value of this event that cannot be used.
void sampler_note_unusable(struct sampler *sampler, const struct trace_event *event);
// Warns of unusable values. Fails if the input was no trace, or the user allows no loss.
bool sampler_finish(const struct sampler *sampler, const struct trace_summary *summary);
// Frees what the sampler holds.
void sampler_free(struct sampler *sampler);

// Returns whether a raw value is a finite number, or a string with one, and if so appends it as a
// JSON number.
bool counter_value(struct buf *out, struct str value);
