// Symbols from an ELF file's tables.
#include "base/cursor.h"
#include "base/sort.h"
#include "symbol/elf.h"

enum { PLT_ENTRY = 16, AARCH64_PLT_HEADER = 32 };

// Functions, and the labels that assembly has instead.
static bool names_code(Elf *elf, const GElf_Sym *symbol, const char *name, GElf_Shdr *section) {
    int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);
    bool is_label = type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
                    name[0] != '$';
    // Names lie anywhere in their table, so reading each would be slow.
    return symbol->st_name &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT || is_label) &&
           symbol->st_shndx != SHN_UNDEF &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), section) &&
           section->sh_flags & SHF_EXECINSTR;
}

bool elf_add_symbols(Elf *elf, const char *section_name, struct symtab *table) {
    GElf_Shdr header, home;
    Elf_Scn *section = elf_section(elf, section_name, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    if (data && !vec_reserve(&table->symbols, data->d_size / sizeof(Elf64_Sym)))
        return false;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (!name || !names_code(elf, &entry, name, &home))
            continue;
        int binding = GELF_ST_BIND(entry.st_info);
        struct symbol symbol = {.start = entry.st_value,
                                .end = entry.st_value + entry.st_size,
                                .name = name,
                                .binding = binding == STB_WEAK     ? BIND_WEAK
                                           : binding == STB_GLOBAL ? BIND_GLOBAL
                                                                   : BIND_LOCAL,
                                .is_label = GELF_ST_TYPE(entry.st_info) == STT_NOTYPE};
        // A nameless end to the section, so that a symbol without a size does not reach past it.
        uint64_t end = home.sh_addr + home.sh_size;
        if (!vec_push(&table->symbols, symbol) ||
            (!entry.st_size && end > entry.st_value &&
             !vec_push(&table->symbols, (struct symbol){.start = end, .end = end + 1, .name = ""})))
            return false;
    }
    return true;
}

// What the dynamic linker puts into a slot of the global offset table.
struct got_slot {
    uint64_t address;
    const char *name;
};

typedef VEC(struct got_slot) slot_vec;

static bool add_slots(Elf *elf, const char *section_name, struct symtab *functions,
                      slot_vec *slots) {
    GElf_Shdr header, symbols_header;
    Elf_Scn *section = elf_section(elf, section_name, &header),
            *symbols = elf_section(elf, ".dynsym", &symbols_header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL,
             *symbol_data = symbols ? elf_getdata(symbols, NULL) : NULL;
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        GElf_Sym entry;
        const char *name = NULL;
        if (GELF_R_SYM(relocation.r_info)) {
            if (symbol_data && gelf_getsym(symbol_data, (int)GELF_R_SYM(relocation.r_info), &entry))
                name = elf_strptr(elf, symbols_header.sh_link, entry.st_name);
        } else if (GELF_R_TYPE(relocation.r_info) == R_X86_64_IRELATIVE ||
                   GELF_R_TYPE(relocation.r_info) == R_AARCH64_IRELATIVE) {
            const struct symbol *resolver = symtab_find(functions, (uint64_t)relocation.r_addend);
            name = resolver ? resolver->name : "";
        }
        if (name && !vec_push(slots, (struct got_slot){relocation.r_offset, name}))
            return false;
    }
    return true;
}

static bool add_entry(struct symtab *table, uint64_t start, uint64_t size, const char *name) {
    struct buf text = {0};
    buf_printf(&text, "%.*s@plt", (int)strcspn(name, "@"), name);
    const char *copy = text.failed ? NULL : arena_copy(&table->names, buf_str(&text));
    buf_free(&text);
    return copy && vec_push(&table->symbols,
                            (struct symbol){.start = start, .end = start + size, .name = copy});
}

// Linkers order these entries in various ways, so follow each one's `jmp *slot(%rip)`.
static bool add_x86_entries(Elf *elf, const char *section_name, const slot_vec *slots,
                            struct symtab *table) {
    GElf_Shdr header = {0};
    struct str code = elf_section_bytes(elf_section(elf, section_name, &header));
    size_t size = header.sh_entsize == PLT_ENTRY / 2 ? PLT_ENTRY / 2 : PLT_ENTRY;
    for (size_t at = 0; at + size <= code.len; at += size) {
        struct cursor c = cursor_over(str_from(code, at));
        str_eat(&c.rest, "\xf3\x0f\x1e\xfa"); // endbr64
        str_eat(&c.rest, "\xf2");             // bnd
        if (!str_eat(&c.rest, "\xff\x25"))
            continue;
        uint64_t target = (uint64_t)(int32_t)cursor_u32(&c);
        target += header.sh_addr + code.len - c.rest.len;
        size_t after = vec_count_at_most(slots, target);
        if (after && slots->at[after - 1].address == target &&
            !add_entry(table, header.sh_addr + at, size, slots->at[after - 1].name))
            return false;
    }
    return true;
}

static int compare_slots(const void *a, const void *b) {
    return COMPARE(((const struct got_slot *)a)->address, ((const struct got_slot *)b)->address);
}

bool elf_add_plt(Elf *elf, struct symtab *functions, struct symtab *table) {
    GElf_Ehdr file;
    GElf_Shdr plt;
    slot_vec slots = {0};
    if (!elf || !gelf_getehdr(elf, &file))
        return true;
    bool ok = add_slots(elf, ".rela.plt", functions, &slots);
    if (file.e_machine == EM_X86_64) {
        ok = ok && add_slots(elf, ".rela.dyn", functions, &slots);
        vec_sort(&slots, compare_slots);
        ok = ok && add_x86_entries(elf, ".plt", &slots, table) &&
             add_x86_entries(elf, ".plt.sec", &slots, table) &&
             add_x86_entries(elf, ".plt.got", &slots, table);
    } else if (file.e_machine == EM_AARCH64 && elf_section(elf, ".plt", &plt) &&
               plt.sh_size >= AARCH64_PLT_HEADER + slots.len * PLT_ENTRY) {
        for (size_t i = 0; ok && i < slots.len; i++)
            ok = add_entry(table, plt.sh_addr + AARCH64_PLT_HEADER + i * PLT_ENTRY, PLT_ENTRY,
                           slots.at[i].name);
    }
    vec_free(&slots);
    return ok && symtab_finish(table);
}
