// The lines that strace prints, taken one at a time.
#pragma once

#include "collect/native.h"

// What strace prints in place of a frame when it reaches its limit of frames.
#define STRACE_TOO_MANY_FRAMES "too many stack frames"

// What a line is, if it is no frame.
enum strace_kind {
    STRACE_CALL,       // a whole call, with its result
    STRACE_UNFINISHED, // the first half of a call that another thread interrupted
    STRACE_RESUMED,    // its second half
    STRACE_NOTICE,     // a signal, an exit or a message
    STRACE_UNREADABLE,
};

// A line that is no frame. Its strings point into the line.
struct strace_line {
    // What the line is.
    enum strace_kind kind;
    // The call's name, and its thread and time where they are printed.
    struct event event;
    // What follows " = "; may be empty.
    struct str result;
};

// Tells whether a line of this kind is a call or half of one, and so may have frames.
static inline bool strace_is_call(enum strace_kind kind) {
    return kind != STRACE_NOTICE && kind != STRACE_UNREADABLE;
}

// Parses a line that is no frame.
struct strace_line strace_parse_line(struct str line);

// Appends the fields ret, errno and duration, as far as a call's result has them.
void strace_add_result(struct buf *fields, struct str result);

// Parses what follows the "> " of a frame. The strings point into the text, or are static.
struct native_frame strace_parse_frame(struct str text);

// Tells whether what follows "> " is the unwinder's reason for giving up, and not a frame.
bool strace_is_unwinder_error(struct str text);

// Tells whether a last line that has no newline lacks nothing else. A call lacks its stack.
bool strace_lacks_only_newline(struct str line);

// Tells whether a line is a message from strace itself.
bool strace_is_message(struct str line);
