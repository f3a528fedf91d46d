// Says what is wrong with a perf recording, once and with the cure.
#pragma once

#include "collect/collector.h"
#include "collect/native.h"

struct health {
    uint64_t samples, without_chain;
    uint64_t cut,
        cut_by_copy; // stacks that ended at the kernel's limit, or with the copy for DWARF
    uint64_t frames[FRAME_CLASSES];
    uint64_t lost;     // events that the kernel dropped
    uint64_t switches; // context switch records
};

// Counts a sample, given the number of its frames in each class.
void health_count(struct health *health, const uint32_t frames[FRAME_CLASSES], bool has_chain);
void health_report(const struct health *health, struct collector *collector);
