// The stacks of a profile by address. They wait here, because the list of libraries comes last.
#pragma once

#include "collect/collector.h"
#include "read/by_address/libraries.h"

enum { MOST_VALUES = 4 };

// One stack and its weights.
struct address_record {
    weight_t values[MOST_VALUES]; // one for each metric
    uint64_t samples;             // how many it stands for, or 0 if that is unknown
    size_t end;                   // where its run of `addresses` ends
};

// One profile. Set `is_heap`, and leave the rest zero.
struct address_records {
    bool is_heap;                   // whether stacks end in an allocator, and not at an interrupt
    VEC(uint64_t) addresses;        // a run for each record, innermost first
    VEC(struct address_record) all; // in the file's order
    struct libraries libraries;     // what the addresses lie in
};

// Names the addresses, and hands every record to the collector.
bool address_records_emit(struct address_records *records, struct collector *collector,
                          const struct metric_set *set);

// Frees the records and the libraries, and leaves both empty.
void address_records_free(struct address_records *records);
