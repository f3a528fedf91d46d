// One recording, from the start of the recorder to the folded stacks.
#pragma once

#include "common/tool.h"
#include "record/recipe.h"
#include "record/sleepers.h"

// Records once, and writes the result to run->out, which must be open. Signals must be held by
// child_hold_signals. No process and no temporary file is left. If a signal has ended the work,
// the result is false and `*fatal_signal` is its number; otherwise that is 0. With --repeat, a
// recording that was cut short or whose command failed is a failure too.
bool record_once(struct run *run, const struct request *request, int *fatal_signal);

// What the steps of record_once share.
struct recording {
    struct run *run;          // The common options, the diag and the output.
    struct recipe recipe;     // The request, and what the commands need beside it.
    pid_vec pids;             // The processes that are attached to.
    struct buf home;          // The folder of the kept file, or else that of temporary files.
    struct buf folder;        // Our temporary folder in there; empty until it is made.
    struct buf data;          // The path of the recorder's file.
    int64_t begin;            // When the recording began, or 0 if it has not.
    int64_t end;              // When it was stopped, or 0 if it ended by itself.
    int status;               // The recorder's exit status.
    int stop_signal;          // The signal that has asked for the recording to stop, or 0.
    int fatal_signal;         // The signal that has ended the work, or 0.
    struct sleepers sleepers; // The threads that were asleep at the beginning.
};

// Runs perf or heaptrack until it ends, the time is up, or a signal stops it.
bool recorder_run(struct recording *recording);
// Turns the recorder's file into the output.
bool report_write(struct recording *recording);
