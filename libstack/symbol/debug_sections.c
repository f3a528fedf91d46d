#include "symbol/debug_sections.h"

#include <zstd.h>

#include "base/deflate.h"

enum { COMPRESSED_WITH_ZSTD = 2 }; // older elf.h lacks it

// These describe variables and macros, and libdw would unpack them all the same.
static bool is_unused(struct str name) {
    return str_starts(name, ".debug_loc") || str_starts(name, ".debug_mac") ||
           str_starts(name, ".debug_pub");
}

// Versions of libdw differ in which of the two views they read.
static bool replace_contents(Elf_Scn *section, GElf_Shdr header, void *bytes, size_t size) {
    Elf_Data *views[] = {elf_rawdata(section, NULL), elf_getdata(section, NULL)};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i])
            *views[i] = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, size, 0, 1};
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    return gelf_update_shdr(section, &header);
}

static bool unpack_section(Elf *elf, Elf_Scn *section, GElf_Shdr header, struct arena *room) {
    GElf_Chdr packing;
    if (!gelf_getchdr(section, &packing))
        return false;
    struct str packed =
        str_from(elf_section_bytes(section), gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    size_t size = packing.ch_size;
    void *bytes = arena_alloc(room, size);
    bool ok = bytes && (packing.ch_type == COMPRESSED_WITH_ZSTD
                            ? ZSTD_decompress(bytes, size, packed.ptr, packed.len) == size
                            : inflate_whole(packed, bytes, size));
    return ok && replace_contents(section, header, bytes, size);
}

bool debug_sections_unpack(Elf *elf, struct arena *room) {
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        struct str name = str_of(elf_strptr(elf, names, header.sh_name));
        if (is_unused(name)
                ? !replace_contents(section, header, NULL, 0)
                : str_starts(name, ".debug_") && !unpack_section(elf, section, header, room))
            return false;
    }
    return true;
}
