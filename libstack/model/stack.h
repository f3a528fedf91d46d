// Stacks of interned names.
#pragma once

#include "base/buf.h"
#include "base/intern.h"

// The most frames that a stack can have, and what to tell the user of a deeper one.
enum { MAX_DEPTH = 1000000 };
#define TOO_DEEP_TEXT                                                                              \
    "a stack is deeper than the limit of a million frames; cut it, or check the input's format"

// Stands in where a sample has no frames at all, so that its weight is kept.
#define NO_STACK_NAME "[unknown]"

// The leaves under which time off the CPU stands; flamesvg gives them colours of their own.
#define OFF_CPU_NAME "[off-cpu]"
#define PREEMPTED_NAME "[preempted]"

// A view of frames that something else owns.
struct stack {
    const uint32_t *frames; // the ids of names, root first
    size_t depth;           // how many there are
};

// Returns a view of an array of frames, which lasts until the array changes.
static inline struct stack stack_of(const id_vec *frames) {
    return (struct stack){frames->at, frames->len};
}

// Returns a stack's bytes, as the key under which it is interned.
static inline struct str stack_key(struct stack stack) {
    return (struct str){(const char *)stack.frames, stack.depth * sizeof *stack.frames};
}

// Undoes stack_key.
static inline struct stack stack_from_key(struct str key) {
    return (struct stack){(const void *)key.ptr, key.len / sizeof(uint32_t)};
}

// Returns the last frame of a stack that is not empty.
static inline uint32_t stack_leaf(struct stack stack) {
    return stack.frames[stack.depth - 1];
}

// Returns how many frames two stacks share, from the root.
size_t stack_common_depth(struct stack a, struct stack b);

// A name as it stands in a line of folded text.
struct spelled_name {
    struct str name; // an interned one
    bool has_callee; // a ';' follows it, and not the stack's end
};

// Orders two names as the lines are ordered that differ first in them.
int spelled_name_compare(struct spelled_name a, struct spelled_name b);

// Interns a frame's name, turning ';' into ':', and a tab or newline into a space. Returns its
// id, or NO_ID if memory runs out.
uint32_t name_intern(struct intern *names, struct str name);

// Interns a name in that way and appends its id to `frames`. Returns false if memory runs out.
bool name_push(struct intern *names, id_vec *frames, struct str name);

// Returns a name without its _[k], _[j], _[i] or _[w], which only choose a colour.
struct str name_without_mark(struct str name);
