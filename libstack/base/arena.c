#include "base/arena.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/pages.h"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif
#endif
#ifndef ASAN_POISON_MEMORY_REGION
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

enum { ALIGNMENT = 8, SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 8 << 20 };

struct arena_block {
    struct arena_block *older;
    char bytes[];
};

static bool add_block(struct arena *arena, size_t need) {
    size_t size = MIN(MAX(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK);
    size = MAX(size, need + sizeof(struct arena_block));
    size_t alignment = size < HUGE_PAGE ? ALIGNMENT : HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, alignment, size) != 0)
        return false;
    prefer_huge_pages(memory, size);
    struct arena_block *block = memory;
    block->older = arena->blocks;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->left = size - sizeof *block;
    arena->total += size;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
    return true;
}

void *arena_alloc(struct arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) {
        memory_note_exhausted();
        return NULL;
    }
    size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    bool has_room = arena->blocks && padded <= arena->left;
    if (!has_room && !add_block(arena, padded))
        return NULL;
    void *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

char *arena_copy(struct arena *arena, struct str text) {
    char *copy = arena_alloc(arena, text.len + 1);
    if (!copy)
        return NULL;
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}

void arena_free(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
