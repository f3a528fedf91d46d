// Finds each process's jitdump and perf map, and looks addresses up in them. Only one thread at a
// time may use a `struct jit`.
#pragma once

#include "base/map.h"
#include "collect/collector.h"
#include "perf/header.h"
#include "perf/space.h"
#include "symbol/jit_code.h"

// A perf map under --jit-dir or --symfs, whose name may hold a pid from inside a container.
struct offered_map {
    char *path;
    uint64_t device, inode; // tell when both options lead to one file
    struct jit_table table;
};

// What is known of which file is whose.
struct jit_owners {
    struct map claims;               // the processes that use a file, by its device and inode
    bool has_offered;                // `offered` has been filled, and no longer moves
    VEC(struct offered_map) offered; // read when a process first lacks files of its own
};

// What one process's runtime has written about its code.
struct jit_process {
    int32_t pid;
    const char *dump_name; // the jitdump's path as recorded; NULL if none was
    char *dump_path;       // where it was found; NULL if nowhere
    bool has_map;          // a perf map was found
    struct jit_table dump; // empty without a jitdump
    struct jit_table map;  // empty without a perf map
    bool has_nameless;     // a sample met anonymous code that neither knows

    int32_t inner_pid;      // the pid by which it knows itself; 0 if unknown
    bool is_live_container; // it still runs, with other pids or mounts than ours
    bool needs_guess;       // it has no files under its pid, and its inner pid is unknown
    // The first and last of the offered maps that fit its addresses; NULL if none does.
    const struct offered_map *first_fit, *last_fit;
};

// How the processor's counter becomes perf's clock, as a TIME_CONV record lays it out.
struct cycle_conversion {
    uint64_t shift, multiplier, zero;
};

// Which of a jitdump's two kinds of time compare with the recording's.
struct jit_clock {
    bool is_monotonic; // the recording has times from CLOCK_MONOTONIC, as with `perf record -k 1`
    bool is_perfs_own; // it has them from perf's own clock, to which `cycles` leads
    struct cycle_conversion cycles;
};

// The opcodes of one side file.
struct ir_text {
    struct str *opcodes; // one for each line
    size_t len;          // their number; 0 for a file that is missing or empty
};

// The side files in which SpiderMonkey lists its IR, one opcode a line.
struct ir_files {
    struct intern paths;       // as recorded
    VEC(struct ir_text) texts; // by path
    struct arena arena;        // holds the texts
};

struct jit {
    const struct reading_options *options;
    struct jit_clock clock;
    bool needs_lines; // source lines are to be looked up
    struct diag *diag;
    struct map processes; // by pid and dump
    bool wrong_clock;     // a dump was needed whose times do not compare
    struct ir_files ir;
    struct jit_owners owners;
};

// The JIT code at an address.
struct jit_place {
    const struct jit_process *process;
    const struct jit_code *code; // NULL if none is there
    uint64_t from, until;        // this answer holds for these times, both included
};

// Returns the clock of a recording with this first attr.
struct jit_clock jit_clock_of(const struct perf_attr *attr, struct cycle_conversion cycles);
// Makes a `struct jit` that has read no file yet.
void jit_init(struct jit *jit, const struct reading_options *options, const struct jit_clock *clock,
              bool needs_lines, struct diag *diag);
// Frees all that it has read.
void jit_free(struct jit *jit);

// Returns whether jit_find is worth asking. `mapping` is what lies at the address, or NULL.
bool jit_may_be_at(const struct space *space, const struct mapping *mapping);
// Finds the code at an address and a time. It reads the process's files on first use.
bool jit_find(struct jit *jit, const struct space *space, const struct mapping *mapping,
              uint64_t address, uint64_t time, struct jit_place *found);

// Returns whether jit_describe may differ between the addresses of one piece of code.
bool jit_varies_within_code(const struct jit *jit);
// Sets `frame` to the code's name and source line, and `opcode` to its IR there, or to nothing.
bool jit_describe(struct jit *jit, const struct jit_place *place, uint64_t address,
                  struct source_frame *frame, struct str *opcode);

// Warns of JIT code without names. `nameless_percent` is its share of all frames.
void jit_report(const struct jit *jit, const char *input_name, uint64_t nameless_percent);

// Sets `path` to the first file that exists of these: the one of that name in `directory`, which
// may be NULL, and the recorded path under --symfs and as it stands. Returns false if none does.
bool jit_locate_file(const struct jit *jit, const char *recorded, const char *directory,
                     struct buf *path);
