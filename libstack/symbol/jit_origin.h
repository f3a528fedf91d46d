// Where a piece of JIT code came from: a line of a script, or an opcode in one of the side files in
// which SpiderMonkey lists its IR.
#pragma once

#include "base/buf.h"
#include "symbol/jit_code.h"

// What a jitdump's debug entries say of one address. The text lasts as long as the code's table.
struct jit_origin {
    struct source_frame source; // the code's name, and the script's file and line if they are known
    struct str ir_file;         // the side file's path as recorded; empty if there is none
    uint64_t ir_line;           // the opcode's line in it, counted from 1
};

// Describes an address of the code. Only one thread at a time may call it. Returns false if memory
// runs out.
bool jit_code_origin(const struct jit_code *code, uint64_t address, struct jit_origin *origin);

// Sets `path` to the first regular file of these: the one of that name in `directory`, which may be
// empty, and the recorded path under `symfs`, which may be NULL, and as it stands. Returns false if
// there is none.
bool jit_find_file(struct str recorded, struct str directory, const char *symfs, struct buf *path);

// What it takes to read the side files of one jitdump.
struct ir_reader {
    const char *dump_path; // where the dump was found; the side files have moved with it
    const char *symfs;     // may be NULL
    struct arena *arena;   // the owner of what is read
    struct diag *diag;     // hears of a file that cannot be read
};

// Reads a side file as one opcode a line. A missing file has none, and is no failure.
bool jit_read_ir(const struct ir_reader *reader, struct str recorded, struct str **opcodes,
                 size_t *count);
