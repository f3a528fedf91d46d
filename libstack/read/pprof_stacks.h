// Turns the locations of a pprof file's samples into frames.
#pragma once

#include "base/pattern.h"
#include "read/pprof_tables.h"
#include "symbol/binary.h"

// The frames of one location, outermost first, as a range of `frames` in pprof_stacks.
struct pprof_range {
    bool known;     // The location has been resolved.
    uint32_t first; // This is the index of its first frame.
    uint32_t count; // It has so many.
};

// Resolves each location once, when a stack first needs it.
struct pprof_stacks {
    const struct pprof *file;       // It is borrowed.
    struct pattern *drop;           // This is the file's drop_frames, or NULL.
    struct pattern *keep;           // This is its keep_frames, or NULL.
    VEC(struct pprof_range) ranges; // There is one for each location in the file's table.
    id_vec frames;                  // These are the collector's ids.
    VEC(bool) prunes;               // For each of those: it and all that it calls are dropped.
    struct binary_set binaries;     // They name the locations that are only addresses.
    struct binary_set unneeded;     // These only confirm offsets, so their lack is not reported.
    source_vec sources;             // Any function may overwrite this.
    struct buf scratch;             // The same holds for this.
};

// Prepares for a file that has been indexed. Call pprof_stacks_free even if this fails.
bool pprof_stacks_init(struct pprof_stacks *stacks, const struct pprof *file);
// Appends to `frames`, from the root, the stack of a sample whose locations' ids are leaf first.
// Damage is blamed on the `sample` message.
bool pprof_stacks_build(struct pprof_stacks *stacks, struct str sample, const uint64_t *locations,
                        size_t count, id_vec *frames);
// Frees what it holds. The zero value may be freed too.
void pprof_stacks_free(struct pprof_stacks *stacks);
