// Other programs, and the signals that arrive while they run. No handler is involved: signals are
// held back and taken by child_wait, so that there is always time to clean up.
#pragma once

#include <sys/types.h>

#include "base/diag.h"
#include "record/words.h"

enum { NS_PER_SECOND = 1000000000 };

// The exit statuses of a program that could not be run, and of one that signal 0 had ended.
enum { STATUS_NOT_RUN = 127, STATUS_SIGNALLED = 128 };

// A deadline that never comes.
#define NEVER INT64_MAX

// Returns the time in nanoseconds, on the clock that perf is told to use.
int64_t monotonic_now(void);

// Holds back every signal that would end this process. Call it once, before child_start.
void child_hold_signals(void);
// Forgets the requests to stop that have arrived and were not taken.
void child_forget_stops(void);
// Returns whether a signal means "stop recording", rather than "give up".
bool signal_is_stop(int number);

// A program that was started.
struct child {
    pid_t pid;   // Its id, or 0 once it has ended.
    int status;  // Its exit status as a shell gives it, once it has ended.
    int signal;  // The signal that this process got, after WOKEN_BY_SIGNAL.
    bool by_key; // Whether the terminal sent that signal, so that the child has it too.
};

// The descriptors that a child gets as its standard ones.
struct child_streams {
    int in, out, err; // Standard input, output and error.
};

// Starts a command. It is sent SIGTERM if this process dies first.
bool child_start(struct child *child, const struct words *command, struct child_streams streams,
                 struct diag *diag);

// Why child_wait has returned.
enum woken { WOKEN_BY_EXIT, WOKEN_BY_SIGNAL, WOKEN_BY_INPUT, WOKEN_BY_DEADLINE };

// Waits until the child ends, a signal arrives, `fd` is readable or the deadline has passed.
// `fd` may be -1.
enum woken child_wait(struct child *child, int fd, int64_t deadline);

// Sets `path` to the file that a shell would run for this name. Returns false if there is none.
bool find_program(const char *name, struct buf *path);
