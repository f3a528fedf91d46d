// Decodes one instruction at a time: x86 through Zydis, and AArch64 through Capstone.
#pragma once

#include "annotate/code.h"

// What an instruction does towards setting up a frame pointer.
enum prologue_step {
    PROLOGUE_NONE,
    PROLOGUE_SAVE, // stores the register on the stack
    PROLOGUE_SET,  // points it at the stack
};

// What a decoder has found. The zero value is ready for use, and may be used again.
struct decoded {
    struct instruction instruction; // without its texts and sources
    struct buf text;                // the mnemonic and operands
    struct buf slot;                // as in `struct instruction`
    uint64_t pointer;        // the fixed address from which it loads its target; 0 if there is none
    enum prologue_step step; // its part in a prologue
    int64_t step_offset;     // the place that the step concerns, from the stack pointer after it
};

// The work on one run of code for one processor. Each kind of decoder starts with this.
struct decoder {
    // Decodes the start of `bytes`, at the address that is in `out`. Returns false if they are no
    // instruction. Operands based on the frame pointer count only if `has_frame_pointer`.
    bool (*decode)(struct decoder *decoder, struct str bytes, bool has_frame_pointer,
                   struct decoded *out);
    // Frees the decoder.
    void (*free)(struct decoder *decoder);
    uint8_t alignment; // instructions start at multiples of this
    int frame_pointer; // DWARF's number for that register
};

// Returns a decoder for x86-64, or for 32-bit x86, or NULL if memory runs out.
struct decoder *x86_decoder_new(bool is_64_bit, enum asm_syntax syntax);

// Returns a decoder for AArch64, or NULL on failure.
struct decoder *aarch64_decoder_new(struct diag *diag);
