// Symbols by address.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// How widely a symbol is visible, in rising order of preference among aliases.
enum binding { BIND_WEAK, BIND_LOCAL, BIND_GLOBAL };

// A name for a range of addresses. Symbols that start at the same address are aliases.
struct symbol {
    uint64_t start;       // This is the first address. Searches need it to be the first field.
    uint64_t end;         // If the size is unknown, this equals `start` until symtab_finish.
    const char *name;     // This is borrowed from an open file, or from the table's `names`.
    enum binding binding; // This helps to choose among aliases.
    bool is_label;        // It is a label in assembly, which need not start a function.
    bool is_indirect;     // Its code only chooses, at start-up, the function that has this name.
    bool chosen;          // A look-up has preferred it to the aliases that follow it.
};

// A table of symbols. The zero value is empty. Push symbols, and then call symtab_finish.
struct symtab {
    VEC(struct symbol) symbols; // Once the table is finished, these are sorted by start.
    struct arena names;         // This owns the names that have no other home.
};

// Sorts the table, and lets each symbol without a size reach the next. Returns false if memory ran
// out.
bool symtab_finish(struct symtab *table);

// Returns the symbol that covers an address in a finished table, or NULL. Among aliases it chooses
// as perf does, and it remembers that choice in the table.
const struct symbol *symtab_find(struct symtab *table, uint64_t address);

// Is like symtab_find, but returns the indirect function that the code at the address chooses, if
// the table has one. That code may have a name of its own too, such as __strnlen_ifunc for strnlen.
const struct symbol *symtab_find_indirect(struct symtab *table, uint64_t address);

// Frees what the table holds.
void symtab_free(struct symtab *table);
