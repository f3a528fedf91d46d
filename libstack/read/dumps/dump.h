// What the readers of thread dumps share. A dump lists threads, each with its frames from the leaf
// outwards, and each thread is one sample.
#pragma once

#include "base/damage.h"
#include "collect/collector.h"
#include "read/line_loop.h"

// The thread whose lines are being read.
struct dump_thread {
    bool is_open;    // between dump_open and dump_close
    bool is_damaged; // reported already, and to be left out
    bool has_stray;  // a foreign line has come, so no more frames should
    size_t depth;    // the number of frames read, with those that the options leave out
    bool has_tid;    // whether the next field is set
    int64_t tid;     // the system's id for it where the dump has one, and else the language's
};

// The state of one input. A format's reader sets the fields about the thread and the dump.
struct dump {
    struct input *in;            // the input, for its name and line number
    struct collector *collector; // where the samples go
    struct damage damage;        // the tally, in which a thread is a record

    struct event shared; // the time and pid of the current dump, as far as they are known

    struct dump_thread thread; // the current thread
    struct buf name;           // its name; may be empty
    struct buf state;          // its state, which names its metric; may be empty
    struct buf fields;         // its other fields, as field_add writes them
    id_vec frames;             // its frames, from the leaf

    id_vec stack;             // the sample's stack, from the root
    struct buf scratch;       // room for a name that is being tidied
    struct intern symbols;    // the native symbols so far
    struct intern tidy_names; // their names as shown
    id_vec tidy_ids;          // for each symbol, its id in `tidy_names`
};

// Makes the state for an input.
void dump_init(struct dump *d, struct input *in, struct collector *collector);
// Frees what the state holds.
void dump_free(struct dump *d);

// Ends the current thread, if there is one, and starts another.
bool dump_open(struct dump *d);
// Adds the current thread as a sample, unless it is damaged or has no frames.
bool dump_close(struct dump *d);
// Ends the last thread, and reports damage. `cure` is for input that is nearly all damaged.
bool dump_finish(struct dump *d, const char *cure);

// Gives the current thread an id, if the text is a number: decimal, or hexadecimal after "0x".
void dump_set_tid(struct dump *d, struct str text);
// Gives the current dump a process id, if the text is a number.
void dump_set_pid(struct dump *d, struct str text);

// Adds the caller of the frames so far.
bool dump_push(struct dump *d, const struct frame *frame);
// The same for machine code, whose function is a symbol that has yet to be tidied.
bool dump_push_native(struct dump *d, struct frame frame);
// Adds a frame that stands for those which the dump leaves out.
bool dump_push_gap(struct dump *d);
// Reports the current thread as damaged, once, and leaves it out. `fault` is a static string.
bool dump_spoil(struct dump *d, const char *fault);
// Spoils the thread unless its next frame has this number.
bool dump_expect_number(struct dump *d, struct str digits);

// Sets a frame's file and line from "FILE:LINE". Returns false if the text is not that.
bool dump_parse_place(struct str text, struct frame *frame);
