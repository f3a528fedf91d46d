// Turns "root;caller;leaf" into name ids. Each thread has a splitter, with names of its own.
#pragma once

#include "model/profile.h"

// The zero value is ready.
struct splitter {
    id_vec frames; // of all stacks since the last reset, back to back

    struct intern names;
    id_vec published; // the shared id of each of our names
    // Sorted input repeats most of the previous stack, whose ids need no look-up.
    struct str previous;
    size_t previous_start; // in `frames`
    id_vec ends;           // where each frame of `previous` ends
    struct buf scratch;
};

// Appends a stack's frames. The text must last until the next call, or a reset.
bool splitter_split(struct splitter *splitter, struct str text);
// Changes `frames` from our ids to those in `names`.
bool splitter_publish(struct splitter *splitter, struct intern *names);
void splitter_reset(struct splitter *splitter);
void splitter_free(struct splitter *splitter);
