// A program or library, with its separate debug file. Each part is read when first needed.
// Unless its comment says otherwise, a function here fails only if memory runs out.
#pragma once

#include "base/diag.h"
#include "base/intern.h"
#include "symbol/cfi.h"
#include "symbol/locate.h"
#include "symbol/mini_debug.h"
#include "symbol/source.h"

// One binary. It is made by binary_set_add, and belongs to that set.
struct binary {
    struct binary_identity identity;     // This is what the recording knows of it.
    const struct search_options *search; // This says where to look for its files.

    bool opened;             // binary_open has set the next four fields.
    enum located located;    // This says whether `file` was found, or why not.
    struct elf_file file;    // This is the binary itself. It is closed if it was not found.
    struct elf_file debug;   // This is its separate debug file. It is closed if there is none.
    VEC(GElf_Phdr) segments; // These are the segments that hold code.

    bool has_symtab;             // binary_load_symbols has filled the next four fields.
    struct symtab symtab;        // These are its functions.
    struct symtab plt;           // These are the stubs through which it calls other binaries.
    struct elf_file mini;        // This is its MiniDebugInfo, if that was needed and could be read.
    enum mini_debug mini_status; // This says what came of looking for that.

    bool has_dwarf;        // binary_dwarf has set the next three fields.
    struct arena unpacked; // This holds the DWARF sections that were compressed.
    Dwarf *dwarf;          // This is NULL if there is no usable DWARF.
    bool dwarf_unreadable; // There is compressed DWARF, but it could not be unpacked.

    struct source_index *source; // This finds inlined calls and lines. It is NULL until needed.
    struct cfi_reader cfi;       // This reads the rules for unwinding.
};

// Finds and opens the files, unless that has been tried already. That they are missing is no
// failure: look-ups then find nothing.
bool binary_open(struct binary *binary);

// Turns an offset in the file into the address that symbols use. Returns false if no code lies at
// that offset.
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);

// Does the reverse.
bool binary_offset(const struct binary *binary, uint64_t address, uint64_t *offset);

// Fills `symtab` and `plt` of an opened binary, unless that has been done already.
bool binary_load_symbols(struct binary *binary);

// Returns the DWARF of an opened binary, which keeps it, or NULL if it has none.
Dwarf *binary_dwarf(struct binary *binary);

// What a caller wants to know of an address, beyond its function.
struct detail {
    bool inlined; // Each inlined call is to have a frame.
    bool lines;   // Each frame is to have its source file and line.
};

// Sets `frames` to the function at an address and what else is asked for, outermost first. It is
// left empty if there is no symbol. The text in the frames lasts as long as the binary.
bool binary_describe(struct binary *binary, uint64_t address, struct detail detail,
                     source_vec *frames);

// Closes the files, and frees all that was read from them. binary_set_free calls this.
void binary_close(struct binary *binary);

// The binaries of one input. The zero value, with `search` set, is empty.
struct binary_set {
    const struct search_options *search; // This is handed on to each binary.
    struct intern keys;                  // This gives each identity its index in `all`.
    struct intern paths;                 // This owns the text of the binaries' paths.
    VEC(struct binary *) all;            // These are owned, and never move.
};

// Returns the binary with this path and identity, or NULL if memory ran out. If it is new, it is
// added but not opened. The path is copied, and `identity.path` is ignored.
struct binary *binary_set_add(struct binary_set *set, struct str path,
                              struct binary_identity identity);

// What wrote a profile, as far as the cures for missing names differ.
enum profiler_kind { PROFILER_PERF, PROFILER_OTHER, PROFILER_KINDS };

// Warns of the binaries that were needed and could not be used.
void binary_set_report(const struct binary_set *set, enum profiler_kind profiler,
                       const char *input_name, struct diag *diag);

// Frees the set and all its binaries.
void binary_set_free(struct binary_set *set);
