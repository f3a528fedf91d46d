// Steps from a frame to its caller, through a copy of the top of the stack.
#pragma once

#include "symbol/arch.h"
#include "symbol/binary.h"

struct unwinding {
    const struct arch *arch;
    uint64_t registers[MOST_REGISTERS];
    uint64_t known; // a bit for each
    uint64_t stack_start;
    struct str stack;
    bool interrupted; // the pc is where the thread stopped, not a return address
    bool ran_out;     // the next frame lies beyond the copy
};

// The word at an address of the stack.
bool unwinding_read(struct unwinding *u, uint64_t address, uint64_t *word);

// The rule for an address of a binary, as a number that stays valid; NO_ID if memory ran out.
uint32_t unwind_rule(struct binary *binary, const struct arch *arch, uint64_t address);
// Whether the address is in the trampoline that a signal handler returns to.
bool unwind_is_signal_frame(const struct binary *binary, uint32_t rule);
// Moves to the caller. False at the end of the stack. Without a binary, or without CFI, it
// follows the frame pointer.
bool unwind_step(struct unwinding *u, struct binary *binary, uint32_t rule);
void unwind_cache_free(struct unwind_cache *cache);
