// What a JIT compiler has said about its code, in a jitdump or a perf map.
#pragma once

#include "base/arena.h"
#include "base/damage.h"
#include "symbol/source.h"

// One piece of compiled code, at one place. Code that moves has an entry for each place.
struct jit_code {
    uint64_t start;      // This is its first address.
    uint64_t end;        // This is the address after its last.
    uint64_t reach;      // This is the furthest end of this and all code that starts earlier.
    uint64_t time;       // The code stands there from this time on.
    size_t order;        // This is its rank in the file, which decides between equal times.
    struct str name;     // This is the function's name, as the compiler wrote it.
    struct str lines;    // These are a jitdump's debug entries, still encoded.
    uint64_t line_count; // There are this many debug entries.
    uint64_t lines_base; // In the debug entries, this address stands for `start`.
    bool from_v8;        // V8 wrote the debug entries, so they may have its faults.
};

// All the code of one process. The zero value is empty.
struct jit_table {
    VEC(struct jit_code) codes; // Once the table is finished, these are sorted by start.
    struct arena text;          // This owns the names and the debug entries.
    bool counts_cycles;         // The times are the processor's counter, and not a clock's.
};

// Adds the code in a jitdump. It reads as far as the file goes, since a killed process leaves it
// cut. Damage and failure are described to the input's diag.
bool jit_read_dump(struct jit_table *table, struct input *in);

// Is like jit_read_dump, but for the text of a perf map, which has no times.
bool jit_read_map(struct jit_table *table, struct input *in);

// Makes the table ready for look-ups. Call it after the last file has been read.
void jit_table_finish(struct jit_table *table);

// Frees what the table holds.
void jit_table_free(struct jit_table *table);

// What a table knows of one address.
struct jit_match {
    const struct jit_code *code; // This was there at the time. It may be NULL.
    bool ever;                   // Some code has been there, at any time.
    bool ambiguous;              // Code of several names has been there.
};

// Looks up an address in a finished table, for the latest code that is not later than `time`.
struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time);
// Sets the file and line of the debug entry for an address, if there is one.
void jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame);
