// One step by libdw's own unwinder, which is slow but evaluates any DWARF expression.
#pragma once

#include <elfutils/libdwfl.h>

#include "symbol/elf.h"
#include "symbol/unwinding.h"

// A pretended process with one binary, loaded at its own addresses. The zero value is ready for
// use. It must not move after its first step, since libdw keeps its address.
struct libdw_unwinder {
    bool tried;          // An attempt has been made to set the process up.
    bool attached;       // That attempt succeeded.
    Dwfl *dwfl;          // This is libdw's handle for the process.
    struct unwinding *u; // During a step, this is the state that it changes.
    uint64_t address;    // During a step, this is the pc within the binary.
    int frames_seen;     // During a step, libdw has reported this many frames.
};

// Moves `u` to the caller of the code at `address` in `file`, which was opened from `path`. Every
// step of one unwinder must be in the same file. Returns false if no caller can be found.
bool libdw_step(struct libdw_unwinder *unwinder, const struct elf_file *file, const char *path,
                uint64_t address, struct unwinding *u);

// Frees what the unwinder holds.
void libdw_unwinder_free(struct libdw_unwinder *unwinder);
