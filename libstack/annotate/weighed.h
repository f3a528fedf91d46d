// A function's instructions, each with its weight.
#pragma once

#include "annotate/annotation.h"

// What was measured at one instruction.
struct instruction_weight {
    weight_t self;
    weight_t total; // with the call that it makes
};

// The zero value is empty.
struct weighed_code {
    instruction_vec instructions;           // in order
    VEC(struct instruction_weight) weights; // one for each instruction
};

// A function's self weight, by how its instructions use the stack.
struct stack_traffic {
    weight_t load;
    weight_t store;
    weight_t unknown; // what lies on no instruction, for lack of code
};

// Replaces `code` with that of a function. It is left empty if the function has no routine.
bool weighed_code_load(struct weighed_code *code, struct code_library *library,
                       const struct hot_function *function, bool with_sources);

// Returns the stack traffic of the function from which `code` was loaded.
struct stack_traffic weighed_code_traffic(const struct weighed_code *code,
                                          const struct hot_function *function);

// Frees the arrays, and leaves them empty.
void weighed_code_free(struct weighed_code *code);

// Returns the index of the instruction that covers an address, or their number if none does.
size_t instructions_find(const instruction_vec *instructions, uint64_t address);

// Returns the index of the instruction at which a jump lands, or their number if the instruction
// at `index` is no jump to the start of one of them.
size_t instructions_jump_target(const instruction_vec *instructions, size_t index);

// Returns why a function's code was left empty, as a phrase to follow "no assembly: ".
const char *why_no_instructions(const struct hot_function *function);
