// A jdk.ObjectAllocationSample weighs what its thread allocated since the one before. So a thread's
// first weighs all that it ever allocated, even before the recording began.
#pragma once

#include "base/input.h"
#include "base/map.h"

// What the allocation samples of a recording have weighed. The zero value has seen none.
struct first_samples {
    struct map by_thread; // each thread's earliest sample, by its id
    double total;         // the weight of all samples
    int64_t heaviest;     // the weight of the heaviest that is not its thread's earliest
};

// Takes in one sample. They may come in any order. Returns false if memory runs out.
bool first_samples_note(struct first_samples *samples, int64_t tid, int64_t time, int64_t weight);

// Warns if first samples that are far heavier than the others make up much of the whole.
void first_samples_report(const struct first_samples *samples, const struct input *in);

// Frees what the tally holds.
void first_samples_free(struct first_samples *samples);
