// The tables of a pprof file, which samples refer to and which may follow them.
#pragma once

#include "collect/collector.h"
#include "syntax/pprof_fields.h"
#include "syntax/protobuf.h"

// Messages by their ids, which need not be dense.
struct pprof_table {
    struct intern ids;        // It numbers the ids, as uint64_t.
    VEC(struct str) messages; // They are in the order of those numbers.
};

// A file and its index. All text and all messages lie in `bytes`.
struct pprof {
    struct collector *collector;      // It takes the samples and the failures.
    struct str bytes;                 // This is the whole file, which is borrowed.
    size_t largest;                   // The file may have so many bytes, and so may its tables.
    uint64_t scalars[PROFILE_FIELDS]; // These are the outermost message's numbers, by field.
    VEC(struct str) strings;          // Messages name a string by its index here.
    VEC(struct str) sample_types;     // Each sample has a value for each of these messages.
    struct pprof_table mappings;      // These are the binaries, and where they lay in memory.
    struct pprof_table locations;     // These are the places in code of which stacks are made.
    struct pprof_table functions;     // These are what the locations' lines refer to.
};

// Makes an index with no file yet.
void pprof_init(struct pprof *p, struct collector *collector);
// Fills the tables from `bytes`. Fails if the file is damaged or they grow too large.
bool pprof_index(struct pprof *p);
// Frees the tables.
void pprof_free(struct pprof *p);

// Fails, stating the limit of a file's size.
bool pprof_too_large(const struct pprof *p);
// Fails, naming the offset of `where`, which lies in the file.
bool pprof_damaged(const struct pprof *p, struct str where, const char *fault);

// Sets `text` to a string of the file. If there is none at that index, it fails and blames `where`.
bool pprof_string(const struct pprof *p, struct str where, uint64_t index, struct str *text);
// Sets `values` to a message's numbers, by field. Fails if it is malformed.
bool pprof_scalars(const struct pprof *p, struct str message, uint64_t *values, size_t count);
// The same for a table's message with this id. If there is none, it fails and blames `where`.
bool pprof_look_up(const struct pprof *p, const struct pprof_table *table, struct str where,
                   uint64_t id, uint64_t *values, size_t count);
