// Gathers the samples of a Firefox profile's threads, and hands them on in order of time.
#pragma once

#include "base/damage.h"
#include "read/firefox/stacks.h"

// What a table of samples measures.
enum firefox_metric {
    FIREFOX_SAMPLES,      // numbers of samples
    FIREFOX_TRACING,      // time, from a tracer
    FIREFOX_BYTES,        // bytes, in place of samples
    FIREFOX_CPU,          // the thread's CPU time since its previous sample
    FIREFOX_JS_BYTES,     // allocations by scripts
    FIREFOX_NATIVE_BYTES, // allocations by machine code
    FIREFOX_METRICS,      // the number of metrics
};

// A thread. Its text is JSON.
struct firefox_thread {
    struct str name;    // its own name
    struct str process; // its process's name
    struct str pid;     // a number, or a string that may start with one
    struct str tid;     // the same
    int64_t start;      // the time from which its samples' times count, in ns
    int64_t cpu_unit;   // the ns in a unit of threadCPUDelta, or 0 if that is not a time
};

// One row of a table of samples, and the later rows that repeat it.
struct firefox_sample {
    weight_t weight;            // in the metric's unit
    int64_t time;               // in ns
    int64_t cpu_time;           // in ns, or 0
    size_t repeats;             // how many later rows it stands for as well
    size_t more_cpu;            // 1 + the index of the first of their CPU times, or 0
    uint32_t node;              // its stack
    uint32_t thread;            // the index of its thread
    enum firefox_metric metric; // what `weight` measures
    bool has_time;              // whether the table has times
};

// The CPU time of a repeat, as a link in a list.
struct firefox_cpu_time {
    int64_t ns;  // above 0
    size_t next; // 1 + the index of the next link, or 0
};

// The samples of one input. Set `collector`, `text` and `damage`, and leave the rest zero.
struct firefox_samples {
    struct collector *collector;            // where they go
    struct str text;                        // the whole input, for places in messages
    struct damage damage;                   // the tally of rows
    firefox_tree tree;                      // their stacks
    VEC(struct firefox_thread) threads;     // their threads
    VEC(struct firefox_sample) all;         // the sound ones
    VEC(struct firefox_cpu_time) cpu_times; // those of their repeats
    struct firefox_table rows;              // the latest table
    VEC(size_t) latest;                     // by node, 1 + the index in `all` of its latest sample
    bool has_merged;                        // whether a row stands for several samples
};

// Adds a table of the last thread. `metric` holds unless a table of samples states another.
bool firefox_samples_add(struct firefox_samples *s, struct firefox_stacks *stacks, struct str table,
                         enum firefox_metric metric);
// Hands all samples to the collector.
bool firefox_samples_emit(struct firefox_samples *s);
// Frees all that `s` holds.
void firefox_samples_free(struct firefox_samples *s);
