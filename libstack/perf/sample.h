// The fields of samples, and of the trailer that other records share with them.
#pragma once

#include "model/event.h"
#include "perf/header.h"

// The fields of one record. Those that it lacks are zero. The bytes are borrowed from the record.
struct perf_sample {
    const struct perf_attr *attr; // This is the event that it belongs to.
    struct event event;           // This holds the thread, the time and the CPU.
    uint64_t ip;                  // The thread was at this address.
    uint64_t period;              // The sample stands for this many occurrences of the event.
    struct str counters;          // These counters were read with it. Each starts with its value.
    size_t counter_size;          // Each counter takes this many bytes.
    size_t counter_id_offset;     // A counter has its event's id at this offset.
    struct str chain;             // This is the call chain, as 64-bit entries from the leaf on.
    struct str raw;               // These are a tracepoint's own fields.
    bool is_32_bit;               // The thread was running 32-bit code.
    struct str registers;         // This has a word for each bit of the attr's `user_registers`.
    struct str stack;             // This is a copy of the top of the user's stack.
    bool stack_full;              // That copy is as large as was asked for, so it may be cut.
};

// Returns the time of any of the kernel's records, or 0 if it has none.
uint64_t record_time(const struct perf_header *h, const struct perf_record *record);

// Fills `sample` from a record. Of a record that is no sample, it reads only the trailer. Returns
// false if the record is damaged, and leaves it to the caller to say so.
bool sample_parse(const struct perf_header *h, const struct perf_record *record,
                  struct perf_sample *sample);
