// Turns "root;caller;leaf" into name ids. Each thread has a splitter, with names of its own.
#pragma once

#include "base/buf.h"
#include "model/name_cache.h"

// So many bytes after a stack's text must be readable.
enum { SPLITTER_PADDING = NAME_CACHE_READS };

// The zero value is ready.
struct splitter {
    id_vec frames; // of all stacks since the last reset, back to back

    struct intern names;     // the names that this splitter has met
    struct name_cache cache; // the ids of most of those
    id_vec published;        // by the id of each of those: its id in the shared names

    // Sorted input repeats most of the previous stack, whose ids need no look-up.
    struct str previous;   // the text of that stack
    size_t previous_start; // where its ids start in `frames`
    id_vec ends;           // where each of its frames ends in the text
    struct str repeated;   // the latest result of splitter_repeated
    struct buf scratch;    // a copy of a stack whose text must be changed
};

// Returns the start of `text` that is as in the previous stack. It saves splitter_split that work,
// if the next stack starts where `text` does.
struct str splitter_repeated(struct splitter *splitter, struct str text);

// Appends a stack's frames to `frames`. The text must last until the next call, or a reset.
// Returns false if memory runs out.
bool splitter_split(struct splitter *splitter, struct str text);

// Makes `frames` the ids in `names`, which gains the new names and must be the same at each call.
// Reset the splitter before splitting again. Returns false if memory runs out.
bool splitter_publish(struct splitter *splitter, struct intern *names);

// Forgets the frames, but keeps the names.
void splitter_reset(struct splitter *splitter);

// Frees what a splitter holds.
void splitter_free(struct splitter *splitter);
