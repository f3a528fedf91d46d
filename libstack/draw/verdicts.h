// Which of a differential graph's changes are more than noise. viewer/verdicts.js does the same.
#pragma once

#include "draw/layout.h"
#include "model/noise.h"

// What the runs say about one box.
struct box_verdicts {
    struct verdict inclusive; // of its weight with all that it calls
    struct verdict self;      // of its own weight
};

// The zero value stands for a picture whose noise is not known.
struct verdicts {
    VEC(struct box_verdicts) boxes; // in the order of the layout's boxes
    double level;                   // the largest p-value that is significant
};

// Judges the boxes of a diff whose noise is known. Returns false if memory runs out.
bool verdicts_build(struct verdicts *verdicts, const struct layout *layout);
// Returns whether a change is significant, given how many frames were tested.
bool verdicts_accept(const struct verdicts *verdicts, const struct verdict *verdict);
// Frees what the verdicts hold, even after a failed build.
void verdicts_free(struct verdicts *verdicts);
