// Respells Zydis's text of an instruction as objdump and perf have it, which readers know.
#pragma once

#include <Zydis/Zydis.h>

#include "base/buf.h"

// A decoded instruction.
struct x86_instruction {
    ZydisDecodedInstruction info;                          // all but its operands
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; // the visible ones come first
};

// Keeps the formatter from printing the register that a long nop encodes, but does not use.
void x86_hide_unused_operand(struct x86_instruction *in);

// Appends `text`, which the formatter has made of the instruction, in AT&T's syntax or Intel's.
void x86_respell(struct buf *out, const struct x86_instruction *in, struct str text, bool is_att);
