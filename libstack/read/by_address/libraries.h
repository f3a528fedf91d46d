// The list of mapped files with which a profile by address ends, in the form of /proc/PID/maps.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// A range of addresses that holds code from a file.
struct library {
    uint64_t start;  // its first address; vec_count_at_most needs this field first
    uint64_t end;    // the address after its last
    uint64_t offset; // where in the file `start` lies
    uint64_t device; // the file's device; gperftools gives 0
    uint64_t inode;  // the file's inode number; may be 0
    struct str path; // the file, or a name such as "[vdso]"
};

// The ranges of one process. The zero value is empty.
struct libraries {
    VEC(struct library) all; // in the order of the list, until libraries_sort
    struct str program;      // the path of the first that is no shared library; may be empty
    struct arena text;       // the owner of the paths
};

// What came of a line of the list.
enum library_line { LIBRARY_READ, LIBRARY_DAMAGED, LIBRARY_FAILED };

// What to tell the user of LIBRARY_DAMAGED.
#define LIBRARY_DAMAGED_TEXT "a mapped library is not given as in /proc/PID/maps"

// Takes one line of the list. It keeps only ranges that hold code and have a name.
enum library_line libraries_add(struct libraries *libraries, struct str line);

// Prepares for libraries_find, once all lines are added.
void libraries_sort(struct libraries *libraries);

// Returns the range that holds an address, or NULL.
const struct library *libraries_find(const struct libraries *libraries, uint64_t address);

// Returns the path of the mapped file for which the user's copy at `given` stands: its namesake, or
// else the program.
struct str libraries_original_of(const struct libraries *libraries, struct str given);

// Frees the list, and leaves it empty.
void libraries_free(struct libraries *libraries);
