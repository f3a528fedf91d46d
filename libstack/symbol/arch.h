// What unwinding needs to know of a processor. Registers go by their DWARF numbers.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_REGISTERS = 33 };

struct arch {
    const char *name; // as uname has it
    size_t register_count;
    int8_t from_perf[MOST_REGISTERS]; // by perf's number; -1 for those of no use
    int pc, sp, fp;
    uint64_t preserved;    // a bit for each register that a callee must restore
    uint64_t address_mask; // removes a return address's signature
};

// NULL if we cannot unwind it.
const struct arch *arch_named(const char *name);
