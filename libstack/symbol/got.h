// The global offset table (GOT) of a 64-bit binary, through which code calls functions indirectly.
#pragma once

#include "symbol/elf.h"

// What one slot of the table points at. The zero value means that it is not known.
struct got_entry {
    const char *name; // a symbol that the dynamic linker looks up, or NULL
    uint64_t target;  // else an address in this binary
};

// The section .got. The zero value is empty.
struct got {
    uint64_t address;              // that of the first slot
    VEC(struct got_entry) entries; // one for each slot
};

// Reads a file's table, if it has one. The names last while the file is open. Returns false if
// memory runs out.
bool got_read(struct got *got, Elf *elf);

// Returns what the slot at an address points at.
struct got_entry got_find(const struct got *got, uint64_t address);

// Frees what the table holds.
void got_free(struct got *got);
