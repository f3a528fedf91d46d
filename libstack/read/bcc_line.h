// The lines that the tools of bcc and libbpf-tools print, taken one at a time.
#pragma once

#include "base/str.h"

// What a line is.
enum bcc_kind {
    BCC_FRAME,
    BCC_NUMBER,    // the weight that ends a stack
    BCC_THREAD,    // "-  COMM (ID)", or stackcount's "COMM [ID]"
    BCC_TARGET,    // "target: COMM [ID]", the thread that was woken
    BCC_WAKER,     // "waker: COMM [ID]"
    BCC_DELIMITER, // "-" or "--", between kernel and user frames
    BCC_WAKEUP,    // "--  --", between the stacks of the waker and the target
    BCC_REPORT,    // the heading of one of memleak's reports
    BCC_LEAK,      // "N bytes in M allocations from stack"
    BCC_BANNER,    // what a tool prints as it starts
    BCC_WARNING,   // of stacks that were lost
    BCC_NOISE,     // a known line that says nothing about stacks
    BCC_UNKNOWN,
};

// A thread, as its line names it.
struct bcc_thread {
    // Its name.
    struct str comm;
    // The id of the thread or of its process, depending on the tool; -1 if none is printed.
    int64_t id;
};

// A frame, without its decorations.
struct bcc_frame {
    // The function's name, without an offset; empty if it is unknown.
    struct str symbol;
    // The address in hexadecimal, without "0x"; may be empty.
    struct str address;
    // The binary or kernel module; may be empty.
    struct str object;
};

// Classifies a line, which still has its indentation.
enum bcc_kind bcc_classify(struct str line);
// Parses a line of the kind BCC_THREAD, BCC_TARGET or BCC_WAKER. Only offwaketime prints an id
// for the last two, which `wakeup_has_id` says.
struct bcc_thread bcc_parse_thread(struct str line, bool wakeup_has_id);
// Parses a line of the kind BCC_FRAME.
struct bcc_frame bcc_parse_frame(struct str line);
// Finds the two numbers in a line, and tells whether it is of the kind BCC_LEAK.
bool bcc_parse_leak(struct str line, struct str *bytes, struct str *allocations);
