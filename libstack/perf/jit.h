// Finds each process's jitdump and perf map, and looks addresses up in them.
#pragma once

#include "collect/options.h"
#include "perf/machine.h"
#include "symbol/jit_code.h"

struct jit_process {
    int32_t pid;
    const char *dump_name; // as recorded; may be NULL
    char *dump_path;       // where it was found; may be NULL
    bool has_map;
    struct jit_table dump, map;
    bool has_nameless; // a sample met anonymous code that neither knows
};

// How the processor's counter becomes perf's clock.
struct cycle_conversion {
    uint64_t shift, multiplier, zero;
};

// The zero value, with the first three members set, is empty.
struct jit {
    const struct read_options *options;
    const struct perf_header *header;
    struct diag *diag;
    struct cycle_conversion cycles;
    struct map processes; // by pid and dump
    bool wrong_clock, seen_ir;
    struct intern ir_paths;
    VEC(struct str) ir_texts; // empty for a file that is missing
    struct arena ir_arena;
};

// Reads the process's files on first use. NULL on failure.
struct jit_process *jit_of(struct jit *jit, const struct process *process);
// A perf map speaks only for anonymous memory; a dump may also name code inside a binary.
struct jit_match jit_find(struct jit *jit, const struct jit_process *p, bool anonymous,
                          uint64_t address, uint64_t time);
// Sets `frame` to the code's name and source line, and `opcode` to its IR there, or to nothing.
bool jit_describe(struct jit *jit, const struct jit_process *p, const struct jit_code *code,
                  uint64_t address, struct source_frame *frame, struct str *opcode);
void jit_report(const struct jit *jit, const char *input_name);
void jit_free(struct jit *jit);
