#include "symbol/debug_sections.h"

#include <zstd.h>

#include "base/deflate.h"

enum { COMPRESSED_WITH_ZSTD = 2 }; // older elf.h lacks it

// These describe variables and macros, and libdw would unpack them all the same.
static bool is_unused(struct str name) {
    return str_starts(name, ".debug_loc") || str_starts(name, ".debug_mac") ||
           str_starts(name, ".debug_pub");
}

static void replace_view(Elf_Data *view, void *bytes, size_t size) {
    if (!view)
        return;
    *view = (Elf_Data){
        .d_buf = bytes,
        .d_type = ELF_T_BYTE,
        .d_version = EV_CURRENT,
        .d_size = size,
        .d_align = 1,
    };
}

// Versions of libdw differ in which of the two views they read.
static bool replace_contents(Elf_Scn *section, GElf_Shdr header, void *bytes, size_t size) {
    Elf_Data *raw = elf_rawdata(section, NULL);
    Elf_Data *translated = elf_getdata(section, NULL);
    replace_view(raw, bytes, size);
    replace_view(translated, bytes, size);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    return gelf_update_shdr(section, &header);
}

static bool decompress(GElf_Word method, struct str packed, void *bytes, size_t size) {
    if (method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(bytes, size, packed.ptr, packed.len) == size;
    return inflate_whole(packed, bytes, size);
}

static bool unpack_section(Elf *elf, Elf_Scn *section, GElf_Shdr header, struct arena *room) {
    GElf_Chdr packing;
    if (!gelf_getchdr(section, &packing))
        return false;
    size_t packing_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    struct str packed = str_from(elf_section_bytes(section), packing_size);
    void *bytes = arena_alloc(room, packing.ch_size);
    if (!bytes)
        return false;
    if (!decompress(packing.ch_type, packed, bytes, packing.ch_size))
        return false;
    return replace_contents(section, header, bytes, packing.ch_size);
}

// `names` is the index of the section that holds the sections' names.
static bool prepare_section(Elf *elf, Elf_Scn *section, size_t names, struct arena *room) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
        return true;
    struct str name = str_of(elf_strptr(elf, names, header.sh_name));
    if (!str_starts(name, ".debug_"))
        return true;
    if (is_unused(name))
        return replace_contents(section, header, NULL, 0);
    return unpack_section(elf, section, header, room);
}

bool debug_sections_unpack(Elf *elf, struct arena *room) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section))
        if (!prepare_section(elf, section, names, room))
            return false;
    return true;
}
