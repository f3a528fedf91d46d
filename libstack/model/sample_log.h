// A compact log of samples, for tools that need to know when and on which thread a stack ran.
#pragma once

#include "base/sort.h"
#include "model/event.h"
#include "model/frame.h"

// The time of a sample whose event had none. It sorts before every real time.
#define NO_TIME INT64_MIN

// One sample, in 24 bytes. Read its weight and duration with sample_log_amount.
struct sample {
    int64_t time;    // When it was taken or began, in ns; or NO_TIME.
    uint32_t stack;  // The id of its stack, for sample_log_stack.
    uint32_t thread; // An index into the log's threads.
    uint64_t amount; // The weight and duration, in a form that only sample_log.c knows.
};

// How much a sample stands for.
struct sample_amount {
    weight_t weight;   // The event's weight, exactly.
    bool has_duration; // Whether the event had a `duration` field.
    int64_t duration;  // That field, in ns, or else 0. Bad input makes it negative.
};

// A thread is known by its pid and tid. Events that have no tid are told apart by name as well.
struct sample_thread {
    unsigned has;    // Which of HAS_PID, HAS_TID and HAS_COMM apply.
    int64_t pid;     // The id of its process.
    int64_t tid;     // Its own id.
    struct str comm; // The last name that it had. The text belongs to the log.
};

// The source line of a sample's leaf.
struct sample_place {
    uint32_t file; // An id among the log's files.
    uint32_t line; // Its number, or 0 if the place is not known.
};

// The stacks of the newest samples. Looking many up at once overlaps the waits for memory.
struct stack_queue {
    id_vec frames;               // Those of all the stacks, in order.
    size_t depths[INTERN_BATCH]; // How many each stack has.
    size_t count;                // How many stacks there are.
};

// The ids of a sample's thread and of that thread's name.
struct sample_owner {
    bool is_set;     // The other members have been filled.
    uint32_t thread; // An index into the log's threads.
    uint32_t comm;   // An id among the log's `comms`, or NO_ID.
};

// The zero value is an empty log. Its stacks hold the name ids of the profile that was read.
struct sample_log {
    VEC(struct sample) samples;        // In the order of the input.
    VEC(struct sample_thread) threads; // In the order of their first appearance.
    struct buf event_name; // The kind of the samples. It is empty if they have no one name.
    id_vec sample_comms;   // By sample: the id among `comms` of its thread's name then, or NO_ID.
    bool has_renamed_threads; // Some sample's name differs from the last that its thread had.

    bool keeps_places;                      // Set by the log's owner, to have the next four filled.
    VEC(struct sample_place) sample_places; // By sample.
    struct intern files;                    // The paths of the source files, as they were recorded.
    id_vec file_objects; // By file: the id among `objects` of the first binary that it was seen in.
    struct intern objects; // The paths of those binaries. An unknown one is empty.

    bool keeps_fields;         // Set by the log's owner, to have the next three filled.
    id_vec sample_fields;      // By sample: an id among `field_texts`.
    struct intern field_texts; // Each has an event's cpu, and its fields that are not standard.
    struct buf next_fields;    // Such a text, while it is put together.

    struct intern stacks;                  // The distinct stacks, as arrays of name ids.
    struct stack_queue queue;              // What sample_log_flush has yet to look up.
    struct intern thread_keys;             // What identifies each thread, under the thread's index.
    struct intern comms;                   // The threads' names.
    struct sample_owner recent_owners[16]; // Those of recent samples, in places chosen by tid.
    VEC(struct sample_amount) odd_amounts; // The amounts that do not fit into a sample.
};

// Appends an event, which must have a stack and a weight. `duration` is NULL if it has none.
// Fails only for lack of memory.
bool sample_log_add(struct sample_log *log, const struct event *event, const int64_t *duration);
// Gives the newest sample the place of its leaf, in a log that keeps places. Fails as that does.
bool sample_log_add_place(struct sample_log *log, const struct frame *leaf);
// Gives the newest samples their stacks. Call it before reading the log. Fails as that does.
bool sample_log_flush(struct sample_log *log);

// Returns a sample's stack, which belongs to the log.
struct stack sample_log_stack(const struct sample_log *log, const struct sample *sample);
// Returns a sample's weight and duration.
struct sample_amount sample_log_amount(const struct sample_log *log, const struct sample *sample);

// Returns whether there are samples, and every one has a time.
bool sample_log_is_timed(const struct sample_log *log);

// Fills an empty `order` with the indices of the samples as values, by time. Ties keep the input's
// order. Two keys differ by as much as their times. Fails only for lack of memory.
bool sample_log_order_by_time(const struct sample_log *log, keyed_vec *order);
// Does the same thread by thread, the earliest thread first. A thread's samples have one key.
bool sample_log_order_by_thread(const struct sample_log *log, keyed_vec *order);

// Adds each stack's sum to the merging profile that has its names. If that was empty, a stack's id
// is the number of its row. Fails only for lack of memory.
bool sample_log_sum(const struct sample_log *log, struct profile *profile);

// Adds the samples to the profile that has their names, as a flame chart wants them: thread by
// thread, the earliest first, and each thread's samples by time. Samples without a time keep the
// input's order. Fails only for lack of memory.
bool sample_log_replay(const struct sample_log *log, struct profile *profile);

// Frees what the log holds, and leaves it empty.
void sample_log_free(struct sample_log *log);
