// Builds a sample's stack: from its call chain, and by unwinding its copy of the user stack.
#pragma once

#include "perf/resolve.h"
#include "perf/sample.h"

struct chain {
    id_vec frames; // leaf first
    uint32_t classes[FRAME_CLASSES];
    bool cut_by_copy; // unwinding ran out of stack
};

// `deferred` is the user part of the call chain, where that came in a later record.
bool chain_build(struct chain *chain, struct resolver *r, const struct process *process,
                 const struct perf_sample *sample, uint16_t misc, struct str deferred);

// Whether the chain's user part comes later, under this cookie.
bool chain_is_deferred(struct str entries, uint64_t *cookie);
