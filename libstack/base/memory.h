// The record of whether memory ran out, which lets a failure without a description be explained.
//
// The library has no mutable globals, so the program defines these two functions. The tools link
// cmd/common/memory.c, which also sees every malloc, calloc, realloc, strdup, strndup and
// posix_memalign of our own code fail. So code that calls those just returns false.
#pragma once

#include <errno.h>
#include <stdbool.h>

// Records that memory ran out in some other way: inside a shared library, or because a size is too
// large to ask for. Any thread may call it.
void memory_note_exhausted(void);

// Returns whether memory has run out at any time in this process.
bool memory_was_exhausted(void);

// Records that memory ran out where the caller cannot tell that from a file that lacks something,
// so that names or lines may be missing. The program must then fail.
void memory_note_spoiled(void);

// Returns whether that has happened at any time in this process.
bool memory_spoiled_result(void);

// Tells the two apart for libelf and libdw. Clear errno before their call, and call this if it
// fails.
static inline void memory_check_library_failure(void) {
    if (errno == ENOMEM)
        memory_note_spoiled();
}
