// The inside of a code library, for the files that implement code.h.
#pragma once

#include "annotate/sweep.h"
#include "base/map.h"
#include "symbol/binary.h"
#include "symbol/got.h"
#include "symbol/jit_code.h"

// A binary from which code is wanted.
struct code_binary {
    struct binary *binary;   // in the library's set, or borrowed
    const char *why_missing; // as in `struct code_position`; NULL if its code can be had
    uint32_t machine;        // its processor
    int64_t built;           // as in `struct routine`
    struct map routines;     // `struct known_routine`, by start

    bool has_ranges;  // `ranges` has been filled
    keyed_vec ranges; // the starts and ends of its functions, by CFI
    bool has_got;     // `got` has been filled
    struct got got;   // what its indirect calls lead to
};

// One LOAD record of a jitdump.
struct compilation {
    uint64_t bytes_offset; // as in `code`; first, for searches
    struct jit_code code;  // as it was loaded, before any move
};

// A jitdump from which code is wanted.
struct code_dump {
    const char *path;        // where it was found
    const char *why_missing; // as in `struct code_position`; NULL if its code can be had
    struct jit_table table;  // all its code, by address and time
    VEC(struct compilation) compilations; // in the file's order
    struct map routines;                  // `struct known_routine`, by the offset of their bytes
    struct map side_files;                // their IR opcodes, by recorded path
    bool lacks_side_file;                 // one is missing, and the user has been told
    int64_t built;                        // as in `struct routine`
};

// A routine, and where it is from. Either `binary`, or `dump` and `jit`, are set.
struct known_routine {
    struct routine routine;     // first, so that callers' pointers lead here
    struct machine_code code;   // its bytes
    struct code_binary *binary; // the binary that holds it
    struct code_dump *dump;     // the jitdump that holds it
    const struct jit_code *jit; // its record there
};

// Where a jump or a call leads.
struct callee {
    struct str symbol; // not yet tidy; empty if unknown
    uint64_t offset;   // from the symbol's start
};

struct code_library {
    struct search_options search; // where to look for binaries
    const char *jit_directory;    // where to look for jitdumps; may be NULL
    enum asm_syntax syntax;       // of x86 code
    struct diag *diag;            // hears of failures and warnings

    struct binary_set set;             // the owner of the binaries
    const struct binary_set *borrowed; // others that are open already; may be NULL
    struct map binaries;               // `struct code_binary`, by the address of its binary
    struct map dumps;                  // `struct code_dump`, by recorded path

    struct map tidy_names; // `struct str`, by symbol
    struct intern texts;   // the owner of all text that is made here
    struct arena arena;    // the owner of instructions' sources, and of side files
};

// The reason for which code for an unknown processor is missing.
#define UNKNOWN_PROCESSOR "only x86 and AArch64 code can be decoded"

// Sets `kept` to a copy of the text that lasts as long as the library, and ends in NUL.
bool library_keep(struct code_library *library, const struct buf *text, struct str *kept);

// Replaces a symbol with its tidy name, which lasts as long as the library.
bool library_tidy(struct code_library *library, struct str *symbol);

// Returns why the reader of the recording could not use the binary at a path, or NULL if it could.
const char *binary_why_unread(const struct code_library *library, struct str path);
// Is code_library_find for a frame with an offset in a binary.
bool binary_find_code(struct code_library *library, const struct frame *frame,
                      struct code_position *position);

// Finds what an instruction of a binary jumps to or calls.
bool binary_find_callee(struct code_binary *held, const struct decoded *decoded,
                        struct callee *callee);

// Frees what is held for a binary, but not the binary itself.
void code_binary_free(struct code_binary *held);

// Is code_library_find for a frame with an offset in a jitdump.
bool dump_find_code(struct code_library *library, const struct frame *frame,
                    struct code_position *position);

// Returns the JIT code that an instruction of other JIT code jumps to or calls.
struct callee dump_find_callee(const struct known_routine *known,
                               const struct instruction *instruction);

// Sets the IR opcode of an instruction of JIT code, if it has one.
bool dump_find_opcode(struct code_library *library, const struct known_routine *known,
                      struct instruction *instruction);

// Frees what is held for a jitdump.
void code_dump_free(struct code_dump *dump);
