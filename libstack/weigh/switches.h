// What the files of --off-cpu and --wall share. off_cpu.c follows the threads' switches, sleep.c
// weighs the time between them, and off_cpu_report.c says what could not be known.
#pragma once

#include "base/map.h"
#include "weigh/waker.h"

#define WALL_CURE                                                                                  \
    "record with `perf record -e cpu-clock/period=1000000/ -e context-switches/period=1/ "         \
    "--switch-events --call-graph dwarf`, and keep the period in `perf script -F`"

// The room for a thread's name in messages.
enum { COMM_SIZE = 32 };

// A thread, and its latest sleep.
struct thread {
    weight_t id;          // its tid
    char comm[COMM_SIZE]; // its name, terminated; may be empty
    bool switched;        // it has been switched in or out before
    bool is_out;          // it is off the CPU
    bool preempted;       // it did not leave of its own accord
    bool is_exiting;      // its exit has begun, so it may never come back
    bool is_dead;         // its latest sample is that of its last switch
    bool ran_unseen;      // it was sampled on the CPU while it seemed to be out
    weight_t out_time;    // when it left
    bool has_input_end;   // the input in which it left is over
    weight_t input_end;   // the last time in that input
    bool has_sample;      // `frames` and `fields` are fresh, and belong to the next switch out
    bool lacks_stack;     // that sample was lost, or had no stack
    id_vec frames;        // the sample's stack
    struct buf fields;    // its fields, packed
    struct waker waker;   // who ends the sleep
    uint64_t unpaired;    // its switches whose partner was lost
    bool slept_at_start;  // it was in a sleep whose start and stack were not recorded
};

// The state of either mode.
struct switches {
    // The slots of the fields with the same names.
    int time, tid, comm, preempt, prev_pid, prev_state, next_pid;

    struct map threads;           // by id, as a weight_t
    struct wakers wakers;         // for --wakers
    id_vec frames;                // the stack of a sleep and its waker, in the making
    struct buf clock;             // the name of the event that samples this input's CPU time
    const char *input_name;       // the input of the latest event
    weight_t first_time;          // the time of that input's first event
    weight_t last_time;           // the latest time in it
    weight_t lowest_tid;          // the lowest id of a thread that has run, or 0
    bool has_switch_records;      // the recording was made with --switch-events
    bool has_samples;             // some switch was sampled
    bool has_stacks;              // some sample had more than the thread's name
    uint64_t pairs;               // switches out that were followed by a switch in
    uint64_t bridging_sleeps;     // those of them whose two ends were in different inputs
    uint64_t open_sleeps;         // switches out that lasted until the end
    uint64_t intervals;           // sleeps of both kinds within --time
    uint64_t stackless_intervals; // those of them without a stack
    uint64_t cpu_samples;         // samples of `clock`
    uint64_t unpaired;            // switches within --time whose partner was lost
    uint64_t first_ins;           // threads that began with a switch in
};

// Pointers to threads.
typedef VEC(struct thread *) thread_vec;

// Tells whether the mode is --wall.
static inline bool is_wall(const struct weigher *w) {
    return w->options->mode == &wall_mode;
}

// Lists all threads by their id. Returns false if memory ran out.
bool sleep_list_threads(const struct switches *s, thread_vec *threads);

// Weighs a thread's sleep, which a switch in ends at `time`. Returns false on failure.
bool sleep_end(struct weigher *w, struct thread *thread, weight_t time);

// Notes that a thread's switch was lost at some point from `from` to `to`.
void sleep_lose(struct weigher *w, struct thread *thread, weight_t from, weight_t to);

// Notes that an input is over, so that its sleeps do not stretch over the next recording.
void sleep_end_input(struct switches *s);

// Weighs the sleeps that no switch in has ended. Returns false on failure.
bool sleep_end_all(struct weigher *w);

// Warns of what is unknown, and fails if the recording cannot answer.
bool off_cpu_report(struct weigher *w);
