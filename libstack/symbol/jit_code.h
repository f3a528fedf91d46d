// What a JIT compiler has said about its code, in a jitdump or a perf map.
#pragma once

#include "base/arena.h"
#include "base/damage.h"
#include "symbol/source.h"

// One debug entry: where the code from an offset on came from.
struct jit_line {
    uint64_t offset; // from the start of the code
    size_t order;    // its rank in the record, which decides between equal offsets
    struct str file; // empty if `line` is 0
    uint32_t line;   // counted from 1; 0 if not known
};

// A jitdump's debug entries for one piece of code. They are decoded when first needed.
struct jit_lines {
    struct str encoded;           // the entries that are still to be decoded
    uint64_t count;               // the number of entries in `encoded`
    uint64_t base;                // the address that stands there for the start of the code
    bool from_v8;                 // V8 wrote them, so they may have its faults
    VEC(struct jit_line) decoded; // sorted by offset
};

// One piece of compiled code, at one place. Code that moves has an entry for each place.
struct jit_code {
    uint64_t time;           // the time from which it stands there
    uint64_t start;          // its first address
    uint64_t end;            // the address after its last
    size_t order;            // its rank in the file, which decides between equal times
    struct str name;         // the function's name, as the compiler wrote it
    struct jit_lines *lines; // NULL if it has no debug entries
    uint64_t bytes_offset;   // where its bytes are in the jitdump; 0 if unknown
    const char *bytes;       // a copy of them, if the table keeps those; else NULL
};

// A node of a table's index. It lists code that covers all the node's addresses.
struct jit_node {
    size_t first;   // where its list starts in the table's `listed`
    uint32_t count; // the length of its list
    bool ambiguous; // the listed code has several names
};

// All the code of one process. The zero value is empty.
struct jit_table {
    VEC(struct jit_code) codes;    // sorted by time and order, once the table is finished
    VEC(struct jit_lines *) lines; // the owner of all debug entries
    struct arena text;             // the names, and the encoded debug entries
    bool counts_cycles;            // the times are the processor's counter, and not a clock's
    uint32_t machine;              // the jitdump's ELF machine, such as EM_X86_64; else 0
    bool from_v8;                  // V8 wrote the jitdump
    bool keeps_bytes;              // set by the caller before reading, to have the code itself

    VEC(uint64_t) edges;        // the addresses at which code starts or ends, ascending
    VEC(struct jit_node) nodes; // a segment tree over the stretches that start at the edges
    id_vec listed;              // the nodes' lists, back to back: ascending indexes of `codes`
};

// Adds the code in a jitdump. It reads as far as the file goes, since a killed process leaves it
// cut. Damage and failure are described to the input's diag.
bool jit_read_dump(struct jit_table *table, struct input *in);

// Is like jit_read_dump, but for the text of a perf map, which has no times.
bool jit_read_map(struct jit_table *table, struct input *in);

// Makes the table ready for look-ups. Call it after the last file has been read. Returns false if
// memory runs out; look-ups then find nothing.
bool jit_table_finish(struct jit_table *table);

// Frees what the table holds.
void jit_table_free(struct jit_table *table);

// What a table knows of one address.
struct jit_match {
    const struct jit_code *code; // This was there at the time. It may be NULL.
    bool ever;                   // Some code has been there, at any time.
    bool ambiguous;              // Code of several names has been there.
    uint64_t from, until;        // The answer holds for these times, both included.
};

// Looks up an address in a finished table, for the latest code that is not later than `time`.
struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time);

// Sets the file and line of the debug entry for an address, if there is one. It may decode the
// entries, so only one thread at a time may call it. Returns false if memory runs out.
bool jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame);
