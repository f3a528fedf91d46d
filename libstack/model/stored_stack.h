// Stacks as a profile stores them. They take most of its memory, so a stack whose ids all fit 16
// bits is stored with those. Equal stacks are stored alike, and padded with zeros to whole words.
#pragma once

#include "model/stack.h"

// A view of stored frames that something else owns.
struct stored_stack {
    const void *frames; // the ids of names, root first; aligned to a word
    uint32_t depth;     // how many there are
    bool is_wide;       // they have 32 bits each
};

// Stacks are padded to multiples of this many bytes, and compared by them.
enum { STORED_WORD = sizeof(uint64_t) };

// Returns the bytes that each frame of a stack takes.
static inline size_t stored_width(struct stored_stack stack) {
    return stack.is_wide ? sizeof(uint32_t) : sizeof(uint16_t);
}

// Returns a stack's bytes, with their padding.
static inline struct str stored_bytes(struct stored_stack stack) {
    size_t words = (stack.depth * stored_width(stack) + STORED_WORD - 1) / STORED_WORD;
    return (struct str){stack.frames, words * STORED_WORD};
}

// Returns where a frame lies, for a prefetch.
static inline const void *stored_address(struct stored_stack stack, size_t index) {
    return (const char *)stack.frames + index * stored_width(stack);
}

// Returns the id of a frame's name. The root's index is 0.
static inline uint32_t stored_frame(struct stored_stack stack, size_t index) {
    if (stack.is_wide)
        return ((const uint32_t *)stack.frames)[index];
    return ((const uint16_t *)stack.frames)[index];
}

// Returns the last frame of a stack that is not empty.
static inline uint32_t stored_leaf(struct stored_stack stack) {
    return stored_frame(stack, stack.depth - 1);
}

// Appends a stack that is not empty to `bytes`, which must hold nothing but stored stacks. `stored`
// is valid until they move. Returns false if memory runs out.
bool stack_store(struct stack stack, struct buf *bytes, struct stored_stack *stored);

// Replaces `frames` with those of a stack. Returns false if memory runs out.
bool stored_load(struct stored_stack stack, id_vec *frames);

// Returns how many frames two stacks share, from the root.
size_t stored_common_depth(struct stored_stack a, struct stored_stack b);

// Returns how many frames two stacks share, from the leaf.
size_t stored_common_leaves(struct stored_stack a, struct stored_stack b);

// Returns whether two stacks have the same frames.
bool stored_equal(struct stored_stack a, struct stored_stack b);

// Orders two stacks as their folded text is ordered, byte by byte.
int stored_compare(struct stored_stack a, struct stored_stack b, const struct intern *names);
