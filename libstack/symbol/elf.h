// One open ELF file, and the build-id that tells it from other builds.
#pragma once

#include <gelf.h>

#include "base/buf.h"
#include "symbol/symtab.h"

// As in perf.data, a longer build-id is cut to this many bytes.
enum { LONGEST_BUILD_ID = 20 };

// The hash that a linker gives to a binary. The zero value means that it is not known.
struct build_id {
    uint8_t bytes[LONGEST_BUILD_ID]; // Those beyond `size` are zero.
    size_t size;                     // This many bytes are in use.
};

// Returns the build-id that has these bytes.
struct build_id build_id_of(struct str bytes);

// Returns the build-id in the pairs of hexadecimal digits that start a text.
struct build_id build_id_parse(struct str text);

// Tells whether both are known and the same. Their sizes may differ, since older perf pads short
// ones with zeros.
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b) {
    if (!a->size || !b->size)
        return false;
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

// Appends the relative path under which caches keep a build, as in ".build-id/ab/cdef01".
void build_id_path(struct buf *out, const struct build_id *id);

// Returns the build-id in a run of ELF notes, or the zero value if there is none.
struct build_id build_id_in_notes(struct str notes);

// An ELF file on disk or in memory. The zero value is closed.
struct elf_file {
    Elf *elf;                 // This is libelf's handle, or NULL if the file is closed.
    int fd;                   // This is owned. It is -1 for a file in memory.
    char *image;              // These are the bytes of a file in memory, which are owned.
    struct build_id build_id; // This is the zero value if the file has none.
};

// Opens a regular file. Returns false, leaving it closed, if there is no ELF file to be read at
// the path. That is no failure in itself.
bool elf_open(struct elf_file *file, const char *path);

// Opens a copy of the vdso that the kernel gave this process. Returns false if there is none.
bool elf_open_own_vdso(struct elf_file *file);

// Closes a file, unless it is closed already.
void elf_close(struct elf_file *file);

// Returns the section of this name and sets `header`. Returns NULL if `elf` is NULL, or if the
// file holds no contents for such a section.
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

// Tells whether elf_section would find a section.
bool elf_has_section(Elf *elf, const char *name);

// Is like elf_section, but returns the contents, in the form that libelf's tables are read from.
Elf_Data *elf_section_data(Elf *elf, const char *name, GElf_Shdr *header);

// Returns a section's bytes, which last while the file is open. A NULL section has none.
struct str elf_section_bytes(Elf_Scn *section);

// Adds the symbols for code from .symtab or .dynsym, if the file has that section. Their names
// last while the file is open. Returns false if memory ran out.
bool elf_add_symbols(Elf *elf, const char *section_name, struct symtab *table);

// Fills and finishes `table` with NAME@plt for each entry of the procedure linkage tables.
// `functions` is the file's finished symbol table. Returns false if memory ran out.
bool elf_add_plt(Elf *elf, struct symtab *functions, struct symtab *table);
