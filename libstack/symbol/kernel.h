// The recorded kernel's symbols, from kallsyms.
#pragma once

#include "base/diag.h"
#include "symbol/locate.h"

// What a recording knows of its kernel. Members that it does not know are zero.
struct kernel_identity {
    struct build_id build_id;
    const char *release;
    const char *anchor; // a symbol, such as _text, and its address then
    uint64_t anchor_address;
};

struct kernel {
    enum { KERNEL_UNREAD, KERNEL_READ, KERNEL_OTHER, KERNEL_HIDDEN } status;
    struct symtab symtab; // a module's symbol is followed by NUL and the module's name
    uint64_t shift;       // from a recorded address to the table's
};

// Whether the running kernel is known to be another.
bool kernel_is_foreign(const struct kernel_identity *identity);
// Fails only if the user's own --kallsyms cannot be read.
bool kernel_load(struct kernel *kernel, const struct kernel_identity *identity,
                 const struct search_options *search, struct diag *diag);
// The symbol at a recorded address, or NULL. `module` is the path of the module there, or empty.
const struct symbol *kernel_find(struct kernel *kernel, uint64_t address, struct str module);
void kernel_report(const struct kernel *kernel, const char *input_name, struct diag *diag);
