// Passes event text through, one line at a time, and changes only the stacks.
#pragma once

#include "base/map.h"
#include "base/output.h"
#include "model/profile.h"

// The failure when every stack has been dropped, from a stream or from a profile.
#define NO_STACKS_LEFT_TEXT                                                                        \
    "no stacks are left; check the patterns against the names that `stacktop` lists"

// Changes the frames of one stack, which is not empty, in place. Clearing `keep` drops its event.
// Returning false ends the stream with a failure.
typedef bool stack_edit_fn(void *context, id_vec *frames, bool *keep);

// A stream of events from one or more inputs. Its memory grows with the number of distinct names
// and threads, and not with that of events.
struct event_stream {
    struct profile *profile; // This takes the names and checks the units. It gets no rows.
    struct output *out;      // Where events go. It is flushed whenever the input may pause.
    stack_edit_fn *edit;     // What is done to each stack.
    void *context;           // This is handed to `edit`.

    const char *tool;            // The name that event_stream_copy was given.
    uint64_t kept;               // How many events with a stack were written.
    uint64_t dropped;            // How many were not.
    id_vec frames;               // The stack that is being edited.
    struct map dropped_sleeps;   // By tid, the threads whose next switch records are to go too.
    bool has_switch_records;     // The input has "switch-out" or "switch-in" records.
    bool dropped_sched_switches; // Some "sched:sched_switch" events were dropped.
};

// Prepares a stream. The arguments are as in the struct, and must outlast it.
void event_stream_init(struct event_stream *stream, struct profile *profile, struct output *out,
                       stack_edit_fn *edit, void *context);
// Copies an input that holds events. `tool` is for the pipelines that messages suggest. Fails if
// the first event with a stack has no weight.
bool event_stream_copy(struct event_stream *stream, struct input *in, int threads,
                       const char *tool);
// Call this after the last input. Fails if every stack was dropped.
bool event_stream_finish(const struct event_stream *stream, struct diag *diag);
// Frees what the stream holds.
void event_stream_free(struct event_stream *stream);
