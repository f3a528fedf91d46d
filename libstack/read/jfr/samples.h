// Turns the events of a chunk into samples. Each type of event that has stacks is a metric.
#pragma once

#include "base/damage.h"
#include "collect/collector.h"
#include "read/jfr/chunk.h"
#include "read/jfr/first_samples.h"

// What lasts from one chunk to the next.
struct jfr_recording {
    struct collector *collector; // the taker of the samples
    struct damage damage;        // the tally of events
    uint64_t offset;             // the place of the current chunk in the input
    bool has_more;               // whether anything follows that chunk
    struct buf default_metric;   // the name of the default type of event; empty until it is chosen
    uint64_t missing;            // the number of stacks and methods that their chunks lack
    bool has_merged_samples;     // whether one event that was taken stood for several samples
    struct first_samples allocations; // the allocation samples that were taken
};

// Adds the samples of a chunk that is indexed and sound.
bool jfr_add_samples(struct jfr_recording *recording, const struct jfr_chunk *chunk);
