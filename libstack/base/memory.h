// The record of whether memory ran out, which lets a failure without a description be explained.
//
// The library has no mutable globals, so the program defines these two functions. The tools link
// cmd/common/memory.c, which also sees every malloc, calloc, realloc, strdup, strndup and
// posix_memalign of our own code fail. So code that calls those just returns false.
#pragma once

#include <stdbool.h>

// Records that memory ran out in some other way: inside a shared library, or because a size is too
// large to ask for. Any thread may call it.
void memory_note_exhausted(void);

// Returns whether memory has run out at any time in this process.
bool memory_was_exhausted(void);
