#include "symbol/got.h"

#include "base/cursor.h"

enum { SLOT_SIZE = sizeof(uint64_t) };

// Returns NULL unless a slot starts at the address.
static struct got_entry *find_slot(const struct got *got, uint64_t address) {
    uint64_t distance = address - got->address;
    if (distance % SLOT_SIZE != 0 || distance / SLOT_SIZE >= got->entries.len)
        return NULL;
    return &got->entries.at[distance / SLOT_SIZE];
}

static void apply_relocations(struct got *got, Elf *elf, const char *section_name) {
    GElf_Shdr header;
    Elf_Data *relocations = elf_section_data(elf, section_name, &header);
    Elf_Data *symbols = elf_section_data(elf, ".dynsym", &header);
    GElf_Rela relocation;
    for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
        struct got_entry *entry = find_slot(got, relocation.r_offset);
        if (!entry)
            continue;
        *entry = (struct got_entry){0};
        int index = (int)GELF_R_SYM(relocation.r_info);
        GElf_Sym symbol;
        if (!index)
            entry->target = (uint64_t)relocation.r_addend;
        else if (symbols && gelf_getsym(symbols, index, &symbol))
            entry->name = elf_strptr(elf, header.sh_link, symbol.st_name);
    }
}

bool got_read(struct got *got, Elf *elf) {
    GElf_Shdr header;
    Elf_Scn *section = elf_section(elf, ".got", &header);
    if (!section || gelf_getclass(elf) != ELFCLASS64)
        return true;
    struct cursor c = cursor_over(elf_section_bytes(section));
    got->address = header.sh_addr;
    if (!vec_extend(&got->entries, c.rest.len / SLOT_SIZE))
        return false;
    // A slot without a relocation holds its target already.
    vec_each (entry, &got->entries)
        entry->target = cursor_u64(&c);
    apply_relocations(got, elf, ".rela.dyn");
    apply_relocations(got, elf, ".rela.plt");
    return true;
}

struct got_entry got_find(const struct got *got, uint64_t address) {
    const struct got_entry *entry = find_slot(got, address);
    if (!entry)
        return (struct got_entry){0};
    return *entry;
}

void got_free(struct got *got) {
    vec_free(&got->entries);
}
