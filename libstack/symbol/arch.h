// What unwinding needs to know of a processor. Registers go by their DWARF numbers.
#pragma once

#include <stddef.h>
#include <stdint.h>

// No processor that we can unwind has more registers than this.
enum { MOST_REGISTERS = 33 };

// One kind of processor.
struct arch {
    const char *name;                 // This is its name as uname prints it.
    size_t register_count;            // Registers are numbered from 0 to just below this.
    int8_t from_perf[MOST_REGISTERS]; // This maps perf's numbers to ours, or to -1 if unused.
    int pc;                           // This register is the program counter.
    int sp;                           // This register is the stack pointer.
    int fp;                           // This register is the frame pointer.
    int lr;                           // The link register, or -1 if calls push their return.
    uint64_t preserved;    // This has a bit for each register that a callee must restore.
    uint64_t address_mask; // This removes the signature from a signed return address.
};

// Returns the bit that stands for a register in a set of registers.
static inline uint64_t register_bit(int number) {
    return (uint64_t)1 << number;
}

// Returns the processor that uname calls by this name, or NULL if we cannot unwind it.
const struct arch *arch_named(const char *name);
