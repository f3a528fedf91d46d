// One open ELF file.
#pragma once

#include <gelf.h>

#include "base/buf.h"
#include "symbol/symtab.h"

enum { LONGEST_BUILD_ID = 20 };

// The zero value is "not known". As in perf.data, longer ones are cut.
struct build_id {
    uint8_t bytes[LONGEST_BUILD_ID];
    size_t size;
};

struct build_id build_id_of(struct str bytes);
// Older perf pads short ones with zeros.
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b) {
    return a->size && b->size && !memcmp(a->bytes, b->bytes, sizeof a->bytes);
}
// Appends ".build-id/ab/cdef...".
void build_id_path(struct buf *out, const struct build_id *id);
// The build-id in a run of ELF notes.
struct build_id build_id_in_notes(struct str notes);

// The zero value is closed.
struct elf_file {
    Elf *elf;
    int fd;      // -1 for an image
    char *image; // owned
    struct build_id build_id;
};

// These are false if there is no such ELF file, which is no failure in itself.
bool elf_open(struct elf_file *file, const char *path);
bool elf_open_own_vdso(struct elf_file *file);
void elf_close(struct elf_file *file);

// NULL if there is none.
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
struct str elf_section_bytes(Elf_Scn *section);

// Adds the symbols of .symtab or .dynsym. Their names last while the file is open.
bool elf_add_symbols(Elf *elf, const char *section_name, struct symtab *table);
// Fills `table` with NAME@plt for each entry of the procedure linkage tables.
bool elf_add_plt(Elf *elf, struct symtab *functions, struct symtab *table);
