// Unpacks compressed DWARF ahead of libdw, which is slower at it and may not know zstd.
#pragma once

#include "symbol/elf.h"

// Replaces each compressed DWARF section by its contents, which are put in `room`. Call it once,
// before libdw sees the file, and keep `room` for as long as the file is open. Returns false if a
// section is damaged, or too large for memory.
bool debug_sections_unpack(Elf *elf, struct arena *room);
