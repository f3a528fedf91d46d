// Symbols from an ELF file's tables.
#include "symbol/elf.h"

// Code has the symbols of functions, and in assembly also of objects and labels.
static bool may_name_code(const GElf_Sym *entry, const char *name) {
    int type = GELF_ST_TYPE(entry->st_info);
    if (type != STT_NOTYPE)
        return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
    int visibility = GELF_ST_VISIBILITY(entry->st_other);
    if (visibility == STV_HIDDEN || visibility == STV_INTERNAL)
        return false;
    // Names lie anywhere in their table, so reading each would be slow. Only labels need it.
    bool is_mapping_symbol = name[0] == '$';
    return !is_mapping_symbol;
}

// Tells whether a symbol lies in an executable section, and if so sets `section` to that.
static bool lies_in_code(Elf *elf, const GElf_Sym *entry, GElf_Shdr *section) {
    if (entry->st_shndx == SHN_UNDEF)
        return false;
    if (!gelf_getshdr(elf_getscn(elf, entry->st_shndx), section))
        return false;
    return (section->sh_flags & SHF_EXECINSTR) != 0;
}

static enum binding binding_of(const GElf_Sym *entry) {
    switch (GELF_ST_BIND(entry->st_info)) {
    case STB_WEAK:
        return BIND_WEAK;
    case STB_GLOBAL:
        return BIND_GLOBAL;
    default:
        return BIND_LOCAL;
    }
}

static bool add_symbol(struct symtab *table, const GElf_Sym *entry, const char *name,
                       const GElf_Shdr *section) {
    struct symbol symbol = {
        .start = entry->st_value,
        .end = entry->st_value + entry->st_size,
        .name = name,
        .binding = binding_of(entry),
        .is_label = GELF_ST_TYPE(entry->st_info) == STT_NOTYPE,
        .is_indirect = GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC,
    };
    if (!vec_push(&table->symbols, symbol))
        return false;
    // A symbol without a size reaches the next, so a nameless one must stop it at its section's
    // end.
    uint64_t section_end = section->sh_addr + section->sh_size;
    if (entry->st_size || section_end <= entry->st_value)
        return true;
    struct symbol stop = {.start = section_end, .end = section_end + 1, .name = ""};
    return vec_push(&table->symbols, stop);
}

bool elf_add_symbols(Elf *elf, const char *section_name, struct symtab *table) {
    GElf_Shdr header;
    Elf_Data *data = elf_section_data(elf, section_name, &header);
    if (!data)
        return true;
    if (!vec_reserve(&table->symbols, data->d_size / sizeof(Elf64_Sym)))
        return false;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (!name || !entry.st_name || !may_name_code(&entry, name))
            continue;
        GElf_Shdr section;
        if (!lies_in_code(elf, &entry, &section))
            continue;
        if (!add_symbol(table, &entry, name, &section))
            return false;
    }
    return true;
}
