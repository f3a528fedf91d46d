// A thread's registers and a copy of the top of its stack, while that stack is being unwound.
#pragma once

#include "base/str.h"
#include "symbol/arch.h"

// The state of one frame. Each step of unwinding turns it into the state of the caller.
struct unwinding {
    const struct arch *arch;            // This is the processor that the thread ran on.
    uint64_t registers[MOST_REGISTERS]; // These are indexed by DWARF's register numbers.
    uint64_t known;                     // This has a bit for each register whose value is valid.
    uint64_t stack_start;               // This is the address of the first byte of the copy.
    struct str stack;                   // This is the copy, which is borrowed.
    bool interrupted; // The pc is where the thread was stopped, and not a return address.
    bool ran_out;     // The next frame lies beyond the end of the copy.
};

// Tells whether the value of a register is valid in this frame.
static inline bool unwinding_knows(const struct unwinding *u, int number) {
    return (u->known & register_bit(number)) != 0;
}

// Reads the word at an address of the stack. If the copy does not hold it, this returns false,
// and notes in `ran_out` whether a longer copy would have.
static inline bool unwinding_read(struct unwinding *u, uint64_t address, uint64_t *word) {
    uint64_t offset = address - u->stack_start;
    if (offset >= u->stack.len || u->stack.len - offset < sizeof *word) {
        u->ran_out = address >= u->stack_start;
        return false;
    }
    memcpy(word, u->stack.ptr + offset, sizeof *word);
    return true;
}
