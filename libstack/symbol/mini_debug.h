// MiniDebugInfo, as Fedora and RHEL ship it: the section .gnu_debugdata of a stripped binary holds
// an xz-compressed ELF file, whose .symtab has just the functions that .dynsym lacks.
#pragma once

#include "symbol/elf.h"

// What came of looking for MiniDebugInfo.
enum mini_debug {
    MINI_DEBUG_ABSENT,    // The binary has none.
    MINI_DEBUG_OPENED,    // It has been unpacked.
    MINI_DEBUG_DAMAGED,   // It is no whole symbol table, or is implausibly large.
    MINI_DEBUG_NO_MEMORY, // Memory ran out.
};

// Unpacks and opens the file inside `outer`, which may be NULL. Unless the result is
// MINI_DEBUG_OPENED, `inner` is left closed.
enum mini_debug mini_debug_open(struct elf_file *inner, Elf *outer);
