// Finds each process's jitdump and perf map, and looks addresses up in them.
#pragma once

#include "collect/collector.h"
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
    const struct reading_options *options;
    bool needs_lines;
    const struct perf_header *header;
    struct diag *diag;
    struct cycle_conversion cycles;
    struct map processes; // by pid and dump
    bool wrong_clock, seen_ir;
    struct intern ir_paths;
    VEC(struct str) ir_texts; // empty for a file that is missing
    struct arena ir_arena;
};

struct jit_place {
    const struct jit_process *process;
    const struct jit_code *code; // NULL if none is there
    bool varies;                 // with the time
};

// `mapping` is what the process has at the address, and may be NULL.
bool jit_find(struct jit *jit, const struct process *process, const struct mapping *mapping,
              uint64_t address, uint64_t time, struct jit_place *found);
// Sets `frame` to the code's name and source line, and `opcode` to its IR there, or to nothing.
bool jit_describe(struct jit *jit, const struct jit_place *place, uint64_t address,
                  struct source_frame *frame, struct str *opcode);
// `nameless_percent` is the share of all frames that are JIT code without a name.
void jit_report(const struct jit *jit, const char *input_name, uint64_t nameless_percent);
void jit_free(struct jit *jit);
