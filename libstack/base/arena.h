// Many small allocations that never move and are freed together.
#pragma once

#include "base/str.h"

// The owner of some allocations. The zero value is empty.
struct arena {
    struct arena_block *blocks; // They are linked from the newest to the oldest.
    char *next;                 // The unused part of the newest block starts here.
    size_t left;                // That part has so many bytes.
    size_t total;               // All blocks together have so many.
};

// Returns uninitialised memory that is aligned to 8 bytes, or NULL if memory runs out.
void *arena_alloc(struct arena *arena, size_t size);

// Returns a copy of a text with a NUL after it, or NULL if memory runs out.
char *arena_copy(struct arena *arena, struct str text);

// Frees all allocations, and leaves the arena empty.
void arena_free(struct arena *arena);
