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
    bool is_label; // in assembly, where it need not start a function
    bool chosen;   // over the aliases that follow it
};

// The zero value is empty.
struct symtab {
    VEC(struct symbol) symbols;
    struct arena names; // for those that have no other home
};

// Sorts, and lets a symbol without a size reach the next.
bool symtab_finish(struct symtab *table);
// NULL if no symbol covers the address. Among aliases it chooses as perf does.
const struct symbol *symtab_find(struct symtab *table, uint64_t address);
void symtab_free(struct symtab *table);
