// Unpacks compressed DWARF ahead of libdw, which is slower at it and may not know zstd.
#pragma once

#include "symbol/elf.h"

// Call it once, before libdw sees the file, and keep `room` for as long as the file is open.
// False if a section is damaged, or too large for memory.
bool debug_sections_unpack(Elf *elf, struct arena *room);
