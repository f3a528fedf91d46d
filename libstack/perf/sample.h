// The fields of samples, and of the trailer that other records share with them.
#pragma once

#include "model/event.h"
#include "perf/header.h"

struct perf_sample {
    const struct perf_attr *attr;
    struct event event; // the thread, time and CPU
    uint64_t ip, period;
    struct str counters; // SAMPLE_READ: a value and an id in each `counter_size` bytes
    size_t counter_size, counter_id_offset;
    struct str chain, raw;
    bool is_32_bit;
    struct str registers, stack;
    bool stack_full; // the copy is as large as was asked for
};

// The time of any kernel record, or 0.
uint64_t record_time(const struct perf_header *h, const struct perf_record *record);

// False if the record is damaged. Of a record that is no sample, it reads the trailer.
bool sample_parse(const struct perf_header *h, const struct perf_record *record,
                  struct perf_sample *sample);
