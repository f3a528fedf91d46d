// Says what is wrong with a perf recording, once and with the cure.
#pragma once

#include "collect/collector.h"
#include "collect/native.h"

struct health {
    uint64_t samples, without_chain;
    uint64_t max_stack;   // the recording's own limit; 0 for the kernel's usual one
    uint64_t cut;         // stacks that ended at that limit
    uint64_t cut_by_copy; // or with the copy for DWARF
    uint64_t not_unwound; // of 32-bit code
    uint64_t frames[FRAME_CLASSES];
    uint64_t lost;     // events that the kernel dropped
    uint64_t switches; // context switch records
};

// Counts a sample, given the number of its frames in each class.
void health_count(struct health *health, const uint32_t frames[FRAME_CLASSES], bool has_chain);
// The share of all frames, rounded down.
uint64_t health_percent(const struct health *health, enum frame_class kind);
void health_report(const struct health *health, struct collector *collector);
