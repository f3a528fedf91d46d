// Finds the places of a sample's stack: from its call chain, and by unwinding its copy of the user
// stack.
#pragma once

#include "perf/resolve.h"
#include "perf/sample.h"

// A sample with all that its stack depends on.
struct chain_source {
    struct perf_sample sample;
    uint16_t misc;        // from its record's header
    struct str deferred;  // the user part of the call chain, where that came in a later record
    struct space *user;   // its process's code at that moment
    struct space *kernel; // and the kernel's
};

// What came of building a stack.
struct chain_result {
    uint32_t depth;   // the number of places
    bool cut_by_copy; // unwinding ran out of stack
    bool is_rootless; // it stopped before the thread's root for another reason
};

// Appends the numbers of the stack's places, leaf first.
bool chain_build(struct resolver *r, const struct chain_source *source, id_vec *places,
                 struct chain_result *result);

// Returns whether a call chain's user part comes in a later record, and if so sets its cookie.
bool chain_is_deferred(struct str entries, uint64_t *cookie);
