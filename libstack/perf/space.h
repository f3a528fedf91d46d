// An address space at one moment: a snapshot that never changes while anyone else holds it.
// The rules for threads are those of mappings.h.
#pragma once

#include "perf/mappings.h"

// The jitdump of an ancestor, which names the code that a fork brought along.
struct inherited_dump {
    const char *path; // NULL if there is none
    int32_t pid;      // the ancestor's
    uint64_t forked;  // the time of the fork; code that the ancestor made later is not ours
};

struct space {
    // No two snapshots have the same number, so a cache can key addresses by it. It is never 0.
    uint32_t number;
    uint32_t holders;
    int32_t pid;               // of its process
    bool is_kernel;            // it is the kernel's, and has no process
    struct mapping_pool *pool; // has the nodes of its trees
    struct mapping_tree *mappings;
    // The rest of an exec still runs under the old program's frames, so that program's code stays
    // here until the process is next seen in user mode.
    struct mapping_tree *before_exec;
    const char *jit_dump; // the path of the process's jitdump, or NULL
    struct inherited_dump inherited;
    uint64_t vdso;    // the vdso's address, which tells one run of a program from another; or 0
    int32_t vdso_pid; // the process that mapped it, which after a fork is an ancestor
};

// Returns a snapshot with one holder and the contents of `model`, or NULL if memory runs out.
struct space *space_copy(const struct space *model);
// Counts one more holder.
void space_hold(struct space *space);
// Gives up one hold. The snapshot may be NULL.
void space_release(struct space *space);
// Returns the mapping at an address, or NULL. It lasts as long as the snapshot is held.
const struct mapping *space_find(const struct space *space, uint64_t address);
