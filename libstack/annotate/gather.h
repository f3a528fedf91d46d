// Takes a collector's samples, and makes an annotation of them.
#pragma once

#include "annotate/annotation.h"
#include "collect/control.h"

// The samples so far, summed by their frames. The zero value is empty.
struct gathered_samples {
    const struct frame_table *table; // the collector's
    struct intern stacks;            // the keys are arrays of ids in `table`
    VEC(weight_t) weights;           // by stack
    id_vec names;                    // by frame: the id of its name in the profile
};

// Returns the sink that adds to `samples`.
struct sample_sink gather_sink(struct gathered_samples *samples);

// Fills an annotation that has only its profile and library. It borrows text from the collector.
// Fails if no sample has a line or an address.
bool gather_annotation(const struct gathered_samples *samples, bool with_stacks,
                       struct annotation *annotation, struct diag *diag);
