// A program or library, with its separate debug file. Each part is read when first needed.
#pragma once

#include "base/diag.h"
#include "base/intern.h"
#include "symbol/locate.h"
#include "symbol/source.h"

struct binary {
    struct binary_identity identity;
    const struct search_options *search;
    bool opened;
    enum located located;
    struct elf_file file, debug; // either may be closed
    VEC(GElf_Phdr) segments;     // those with code

    bool has_symtab, has_dwarf;
    struct symtab symtab, plt;
    struct arena unpacked; // its compressed DWARF
    Dwarf *dwarf;          // may be NULL
    struct source_index *source;
    bool dwarf_unreadable; // that could not be unpacked
    struct unwind_cache *unwind;
};

// Finds the files. That they are missing is no failure: look-ups then find nothing.
bool binary_open(struct binary *binary);
// From an offset in the file to the address that symbols use. False if no code lies there.
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);
bool binary_load_symbols(struct binary *binary);
// NULL if it has none.
Dwarf *binary_dwarf(struct binary *binary);

struct detail {
    bool inlined, lines;
};

// Sets `frames` to the function at an address and what else is asked for, outermost first; to
// none if there is no symbol.
bool binary_describe(struct binary *binary, uint64_t address, struct detail detail,
                     source_vec *frames);

// The binaries of one input. The zero value, with `search` set, is empty.
struct binary_set {
    const struct search_options *search;
    struct intern keys, paths;
    VEC(struct binary *) all;
};

// Copies the identity. The binary is not opened yet.
struct binary *binary_set_add(struct binary_set *set, struct str path,
                              struct binary_identity identity);
// Names the binaries that were needed and could not be used.
void binary_set_report(const struct binary_set *set, const char *input_name, struct diag *diag);
void binary_set_free(struct binary_set *set);
