// Symbols by address.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// In rising order of preference among aliases.
enum binding { BIND_WEAK, BIND_LOCAL, BIND_GLOBAL };

struct symbol {
    uint64_t start, end; // equal until symtab_finish if the size is unknown
    const char *name;
    enum binding binding;
};

// The zero value is empty.
struct symtab {
    VEC(struct symbol) symbols;
    struct arena names; // for those that have no other home
};

// Sorts, lets a symbol without a size reach the next, and chooses among aliases as perf does.
bool symtab_finish(struct symtab *table);
// NULL if no symbol covers the address.
const struct symbol *symtab_find(const struct symtab *table, uint64_t address);
void symtab_free(struct symtab *table);
