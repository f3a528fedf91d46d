// Many small allocations that never move and are freed together.
#pragma once

#include "base/str.h"

// The zero value is empty.
struct arena {
    struct arena_block *blocks; // newest first
    char *next;                 // the unused part of the newest block
    size_t left;
    size_t total; // bytes in all blocks
};

// Uninitialised memory aligned to 8 bytes, or NULL.
void *arena_alloc(struct arena *arena, size_t size);
// A copy with a NUL after it, or NULL.
char *arena_copy(struct arena *arena, struct str text);
void arena_free(struct arena *arena);

// Asks for huge pages behind a large allocation: page faults would otherwise cost more than
// parsing.
void prefer_huge_pages(void *memory, size_t size);
