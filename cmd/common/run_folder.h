// A folder in which each file is one run of a program.
#pragma once

#include "base/diag.h"
#include "base/vec.h"

// The runs of one side of a diff. The zero value has none.
struct run_list {
    const char *folder; // the folder that holds them, or NULL if a single file was given
    VEC(char *) paths;  // their paths, which the list owns, in bytewise order
};

// Lists the runs in a folder; any other operand is itself the one run. Entries that are plainly no
// runs are left out, each with a warning. Fails if that leaves none.
bool run_list_find(struct run_list *list, const char *operand, struct diag *diag);

// Frees the paths, and leaves the list empty.
void run_list_free(struct run_list *list);
