// Says what is wrong with a perf recording, once and with the cure.
#pragma once

#include "base/map.h"
#include "collect/collector.h"
#include "collect/native.h"

// The signs of a poor recording. The zero value is ready, and a reader adds to the fields that
// health_count does not keep.
struct health {
    uint64_t max_stack;     // This is the recording's limit on depth, or 0 for the usual one.
    uint64_t samples;       // health_count has been given so many samples.
    uint64_t without_chain; // So many of them had no call chain.
    uint64_t cut;           // So many of them ended at the limit on depth.
    uint64_t frames[FRAME_CLASSES]; // They had so many frames of each class.
    uint64_t cut_by_copy;           // So many stacks ended with the copy that DWARF unwinds.
    uint64_t not_unwound;           // So many stacks were of 32-bit code, and were not unwound.
    uint64_t lost;                  // The kernel dropped so many events.
    uint64_t switches;              // There were so many records of context switches.
    uint64_t rootless;              // health_count_rootless has been given so many stacks.
    struct map last_frames;         // This counts them by the name of the frame they ended in.
};

// Counts a sample, given the number of its frames in each class.
void health_count(struct health *health, const uint32_t frames[FRAME_CLASSES], bool has_chain);

// Counts a stack whose unwinding stopped before the thread's root, though the copy went on. The
// name of its outermost frame is borrowed until the report. Returns false if memory runs out.
bool health_count_rootless(struct health *health, struct str last_frame);
// Frees what health_count_rootless has allocated.
void health_free(struct health *health);

// Returns a class's share of all frames, in percent and rounded down.
uint64_t health_percent(const struct health *health, enum frame_class kind);

// Warns of each fault that the counts show, at the end of the collector's current input.
void health_report(const struct health *health, struct collector *collector);
