// The recorded kernel's symbols, from kallsyms.
#pragma once

#include "base/diag.h"
#include "symbol/locate.h"

// A module that was loaded during a recording. Once it is in a list, it never changes.
struct recorded_module {
    const char *path;             // its file, or its name in brackets
    uint64_t start;               // where its code began
    struct recorded_module *next; // the one that was recorded before it, or NULL
};

// What a recording knows of its kernel. Members that it does not know are zero.
struct kernel_identity {
    struct build_id build_id;        // This is the build-id of the kernel's image.
    const char *release;             // This is its version, as `uname -r` prints it.
    const char *anchor;              // This names a symbol, such as _text.
    uint64_t anchor_address;         // That symbol had this address during the recording.
    struct recorded_module *modules; // the newest of a list, which the recording owns
};

// Whether we have a kernel's symbols, or why not.
enum kernel_status {
    KERNEL_UNREAD, // kernel_load has not been called.
    KERNEL_READ,   // We have them.
    KERNEL_OTHER,  // The recording is from another kernel than the running one.
    KERNEL_HIDDEN, // The running kernel does not show its addresses to this user.
};

// A kernel's symbols. The zero value is unread. Its owner frees `symtab`.
struct kernel {
    enum kernel_status status; // kernel_load sets this.
    struct symtab symtab;      // Each name is followed by NUL and its module's name, if any.
    uint64_t shift;            // Adding this to a recorded address gives the table's address.
    const struct recorded_module *modules; // as in the identity
    const char *lost_module; // the first by name of the sampled modules that are gone or moved
};

// Tells whether the running kernel is known to be another than the recorded one.
bool kernel_is_foreign(const struct kernel_identity *identity);

// Reads the symbols from the user's --kallsyms, or else from perf's cache or the running kernel.
// Fails only if the user's own file is of no use, or memory runs out.
bool kernel_load(struct kernel *kernel, const struct kernel_identity *identity,
                 const struct search_options *search, struct diag *diag);

// Returns the symbol at a recorded address, or NULL. `module` is the path of the module that is
// mapped there, or empty; it must last as long as `kernel`, and end in NUL.
const struct symbol *kernel_find(struct kernel *kernel, uint64_t address, struct str module);

// Warns if symbols were needed and could not be had.
void kernel_report(const struct kernel *kernel, const char *input_name, struct diag *diag);
