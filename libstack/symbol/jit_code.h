// What a JIT compiler has said about its code, in a jitdump or a perf map.
#pragma once

#include "base/arena.h"
#include "base/damage.h"
#include "symbol/source.h"

struct jit_code {
    uint64_t start, end;
    uint64_t reach; // the furthest end of this and all code that starts earlier
    uint64_t time;  // from which it stands there
    size_t order;   // in the file, which decides between equal times
    struct str name;
    struct str lines; // a dump's debug entries
    uint64_t line_count;
    uint64_t lines_base; // the address that they count from
    bool from_v8;
};

// The zero value is empty.
struct jit_table {
    VEC(struct jit_code) codes; // by start, once finished
    struct arena text;
    bool counts_cycles; // its times are the processor's counter, not a clock's
};

// Both read as far as the file goes, since a killed process leaves it cut.
bool jit_read_dump(struct jit_table *table, struct input *in);
bool jit_read_map(struct jit_table *table, struct input *in);
void jit_table_finish(struct jit_table *table);
void jit_table_free(struct jit_table *table);

struct jit_match {
    const struct jit_code *code; // the latest that is not later than the time; may be NULL
    bool ever;                   // some code has been there, at any time
    bool ambiguous;              // and not always under one name
};

struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time);
// Sets the file and line of the debug entry for an address, if there is one.
void jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame);
