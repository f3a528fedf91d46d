// The machine code that was sampled: finds it in binaries and jitdumps, and decodes it.
#pragma once

#include "base/diag.h"
#include "model/frame.h"
#include "symbol/binary.h"

// Whether an instruction uses the stack. One that reads and writes it is a store.
enum stack_access { STACK_NONE, STACK_LOAD, STACK_STORE };

// Where execution goes after an instruction.
enum flow {
    FLOW_NEXT,
    FLOW_JUMP,   // always elsewhere
    FLOW_BRANCH, // elsewhere, or to the next
    FLOW_CALL,
    FLOW_RETURN,
};

// One decoded instruction. Its text lasts as long as the library.
struct instruction {
    uint64_t address; // as objdump prints it; for JIT code, the address in memory
    uint8_t size;     // in bytes
    struct str text;  // its mnemonic and operands

    enum flow flow;
    bool has_target; // it jumps or calls to a fixed address
    uint64_t target; // that address
    struct str
        target_name; // "function" or "function+0x1f", if it leaves this routine; may be empty

    enum stack_access access;
    struct str slot; // the place on the stack, such as "0x18(%rsp)"; empty for a push or a pop

    struct str opcode; // the JIT's IR opcode that produced it; may be empty
    // The function and those inlined into it here, outermost first, each with its line. The names
    // are tidy, and the paths are full. It is empty unless it was asked for and is known.
    const struct source_frame *sources;
    size_t source_count;
};

typedef VEC(struct instruction) instruction_vec;

// A function in a binary, or one compilation of a function by a JIT. It belongs to the library.
struct routine {
    struct str name;     // tidy
    struct str object;   // the path from which it is read
    uint64_t start, end; // its addresses, as in `struct instruction`
    bool is_jit;
    int64_t built; // the object's time of modification, in seconds; 0 if unknown
};

// Where a sampled frame lies in the code.
struct code_position {
    const struct routine *routine; // NULL if the code cannot be had
    uint64_t address;              // of the instruction, if there is a routine
    const char *why_missing;       // else a static phrase with the cure, to follow "no assembly: "
};

enum asm_syntax { SYNTAX_ATT, SYNTAX_INTEL };

// The binaries and jitdumps that have been opened so far.
struct code_library;

// Returns an empty library, or NULL if memory runs out. `jit_directory` may be NULL.
struct code_library *code_library_new(const struct search_options *search,
                                      const char *jit_directory, enum asm_syntax syntax,
                                      struct diag *diag);
// Lets the library use binaries that are open already. They must outlast it.
void code_library_borrow(struct code_library *library, const struct binary_set *binaries);
// Frees the library, which may be NULL, and all that it has returned.
void code_library_free(struct code_library *library);

// Finds the code of a frame by its object, build-id and offset. Frames in one routine get the same
// pointer. That the code is missing or rebuilt is no failure.
bool code_library_find(struct code_library *library, const struct frame *frame,
                       struct code_position *position);

// Appends the functions and lines at one address of a routine, as in `struct instruction`.
bool routine_sources(struct code_library *library, const struct routine *routine, uint64_t address,
                     source_vec *sources);

// Replaces `instructions` with all of a routine's, in order and without gaps. Bytes that are no
// instruction become "(bad)". Looking up their sources is the slow part, so it is optional.
bool routine_decode(struct code_library *library, const struct routine *routine, bool with_sources,
                    instruction_vec *instructions);
