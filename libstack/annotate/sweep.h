// Walks through the bytes of one routine, instruction by instruction. It follows the frame pointer,
// and finds its way back into step after data.
#pragma once

#include "annotate/decoder.h"
#include "symbol/cfi.h"

// What tells that the frame pointer's register is one, besides CFI.
enum frame_pointer_sign {
    FRAME_POINTER_BY_CFI,      // nothing else does
    FRAME_POINTER_BY_PROLOGUE, // the code points it at its own saved value
    FRAME_POINTER_ALWAYS,      // the compiler never uses it for anything else
};

// Some machine code, and what is needed to understand it. All of it is borrowed.
struct machine_code {
    struct str bytes;             // the code itself
    uint64_t address;             // that of the first byte
    uint32_t machine;             // the processor, as ELF numbers it
    Dwarf_CFI *cfi;               // may be NULL
    enum frame_pointer_sign sign; // how to know the frame pointer
};

// The state of a walk.
struct sweep {
    struct machine_code code; // what is walked through
    struct decoded decoded;   // the latest instruction
    size_t offset;            // where the next one starts

    struct decoder *decoder; // for the code's processor
    bool *is_target;         // for each byte, whether code that is surely code jumps there
    bool is_reached;         // the next instruction is surely one

    struct cfi_frame_base base; // the CFI's latest answer
    bool has_saved;             // the frame pointer's register has been stored on the stack,
    int64_t saved_offset;       // at this distance from the stack pointer
    bool has_prologue;          // and has then been pointed there
};

// Returns whether there is a decoder for a processor.
bool sweep_knows_machine(uint32_t machine);

// Starts a walk through code for a known processor. Call sweep_free even if it fails.
bool sweep_start(struct sweep *sweep, const struct machine_code *code, enum asm_syntax syntax,
                 struct diag *diag);

// Sets `decoded` to the next instruction, or to "(bad)". Returns false after the last.
bool sweep_next(struct sweep *sweep);

// Frees what the walk holds.
void sweep_free(struct sweep *sweep);
