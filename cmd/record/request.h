// What the user has asked stackrecord for.
#pragma once

#include "record/proc.h"
#include "record/words.h"

// What a recording measures.
enum measure {
    MEASURE_CPU,
    MEASURE_OFF_CPU,
    MEASURE_WALL,
    MEASURE_IO,
    MEASURE_FAULTS,
    MEASURE_ALLOC,
};

// The options and operands. There is either a command or a process.
struct request {
    enum measure measure;      // What to measure.
    const char *measure_name;  // Its option, without the dashes.
    const char *unwinding;     // "fp" or "dwarf", as perf's --call-graph takes them.
    size_t frequency;          // Samples a second on the CPU.
    struct words command;      // The command to run.
    pid_vec pids;              // The processes to attach to.
    bool children;             // Whether to attach to their descendants too.
    double seconds;            // The longest time to record, or 0 for no limit.
    size_t runs;               // How many whole recordings --repeat asks for, or 0 without it.
    const char *keep;          // Where the recorder's file is to stay, or NULL.
    bool jit;                  // Whether to name and mark JIT code.
    bool events;               // Whether to write events instead of folded stacks.
    bool wakers;               // Whether to add the stack that ended each sleep.
    struct words perf_options; // More arguments for perf record.
};

// Returns whether the time between context switches is measured.
static inline bool request_counts_sleep(const struct request *request) {
    return request->measure == MEASURE_OFF_CPU || request->measure == MEASURE_WALL;
}
