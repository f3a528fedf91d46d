// Names for the procedure linkage tables (PLT): the stubs through which a binary calls others.
#include "base/cursor.h"
#include "base/sort.h"
#include "symbol/elf.h"

// These are sizes in bytes.
enum { PLT_ENTRY = 16, SHORT_PLT_ENTRY = 8, AARCH64_PLT_HEADER = 32 };

// The x86 instructions and prefixes that an entry may start with.
#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_BND_PREFIX "\xf2"
#define X86_JUMP_THROUGH_SLOT "\xff\x25"

// A slot of the global offset table, and the function that the dynamic linker puts into it.
struct got_slot {
    uint64_t address;
    const char *name;
};

// The work on one file.
struct plt_reader {
    Elf *elf;
    Elf_Data *dynamic_symbols; // This may be NULL.
    size_t dynamic_names;      // This is the index of the section with their names.
    struct symtab *functions;
    VEC(struct got_slot) slots;
    struct symtab *table;
};

// Returns the name of the function that a relocation stands for, or NULL.
static const char *relocation_name(const struct plt_reader *reader, const GElf_Rela *relocation) {
    int index = (int)GELF_R_SYM(relocation->r_info);
    if (index) {
        GElf_Sym symbol;
        if (!reader->dynamic_symbols || !gelf_getsym(reader->dynamic_symbols, index, &symbol))
            return NULL;
        return elf_strptr(reader->elf, reader->dynamic_names, symbol.st_name);
    }
    // An indirect function is known only by the address of the code that chooses it.
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type != R_X86_64_IRELATIVE && type != R_AARCH64_IRELATIVE)
        return NULL;
    uint64_t chooser = (uint64_t)relocation->r_addend;
    const struct symbol *function = symtab_find_indirect(reader->functions, chooser);
    return function ? function->name : "";
}

static bool add_slots(struct plt_reader *reader, const char *section_name) {
    GElf_Shdr header;
    Elf_Data *data = elf_section_data(reader->elf, section_name, &header);
    if (!data)
        return true;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        struct got_slot slot = {relocation.r_offset, relocation_name(reader, &relocation)};
        if (!slot.name)
            continue;
        if (!vec_push(&reader->slots, slot))
            return false;
    }
    return true;
}

static bool add_entry(struct symtab *table, uint64_t start, uint64_t size, const char *name) {
    struct symbol symbol = {.start = start, .end = start + size};
    int length_without_version = (int)strcspn(name, "@");
    struct buf text = {0};
    buf_printf(&text, "%.*s@plt", length_without_version, name);
    if (!text.failed)
        symbol.name = arena_copy(&table->names, buf_str(&text));
    buf_free(&text);
    if (!symbol.name)
        return false;
    return vec_push(&table->symbols, symbol);
}

// Returns the slot that the code at `address` jumps through, or NULL.
static const struct got_slot *follow_x86_jump(const struct plt_reader *reader, struct str code,
                                              uint64_t address) {
    struct cursor c = cursor_over(code);
    str_eat(&c.rest, X86_ENDBR64);
    str_eat(&c.rest, X86_BND_PREFIX);
    if (!str_eat(&c.rest, X86_JUMP_THROUGH_SLOT))
        return NULL;
    int32_t distance = (int32_t)cursor_u32(&c);
    uint64_t next_instruction = address + (code.len - c.rest.len);
    uint64_t target = next_instruction + (uint64_t)distance;
    if (!reader->slots.at)
        return NULL;
    size_t after = vec_count_at_most(&reader->slots, target);
    if (!after || reader->slots.at[after - 1].address != target)
        return NULL;
    return &reader->slots.at[after - 1];
}

// Linkers order these entries in various ways, so follow each one's `jmp *slot(%rip)`.
static bool add_x86_section(struct plt_reader *reader, const char *section_name) {
    GElf_Shdr header = {0};
    struct str code = elf_section_bytes(elf_section(reader->elf, section_name, &header));
    size_t size = header.sh_entsize == SHORT_PLT_ENTRY ? SHORT_PLT_ENTRY : PLT_ENTRY;
    for (size_t at = 0; at + size <= code.len; at += size) {
        uint64_t address = header.sh_addr + at;
        const struct got_slot *slot = follow_x86_jump(reader, str_from(code, at), address);
        if (!slot)
            continue;
        if (!add_entry(reader->table, address, size, slot->name))
            return false;
    }
    return true;
}

static int compare_slots(const void *left, const void *right) {
    const struct got_slot *a = left;
    const struct got_slot *b = right;
    return COMPARE(a->address, b->address);
}

static bool add_x86_entries(struct plt_reader *reader) {
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    if (!add_slots(reader, ".rela.dyn"))
        return false;
    vec_sort(&reader->slots, compare_slots);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!add_x86_section(reader, sections[i]))
            return false;
    return true;
}

// The entries follow a header, in the order of their relocations.
static bool add_aarch64_entries(struct plt_reader *reader) {
    GElf_Shdr plt;
    if (!elf_section(reader->elf, ".plt", &plt))
        return true;
    if (plt.sh_size < AARCH64_PLT_HEADER + reader->slots.len * PLT_ENTRY)
        return true;
    for (size_t i = 0; i < reader->slots.len; i++) {
        uint64_t address = plt.sh_addr + AARCH64_PLT_HEADER + i * PLT_ENTRY;
        if (!add_entry(reader->table, address, PLT_ENTRY, reader->slots.at[i].name))
            return false;
    }
    return true;
}

static bool add_entries(struct plt_reader *reader, GElf_Half machine) {
    if (!add_slots(reader, ".rela.plt"))
        return false;
    if (machine == EM_X86_64)
        return add_x86_entries(reader);
    if (machine == EM_AARCH64)
        return add_aarch64_entries(reader);
    return true;
}

bool elf_add_plt(Elf *elf, struct symtab *functions, struct symtab *table) {
    GElf_Ehdr file;
    if (!elf || !gelf_getehdr(elf, &file))
        return true;
    struct plt_reader reader = {.elf = elf, .functions = functions, .table = table};
    GElf_Shdr header = {0};
    reader.dynamic_symbols = elf_section_data(elf, ".dynsym", &header);
    reader.dynamic_names = header.sh_link;
    bool ok = add_entries(&reader, file.e_machine);
    vec_free(&reader.slots);
    if (!ok)
        return false;
    return symtab_finish(table);
}
