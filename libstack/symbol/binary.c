#include "symbol/binary.h"

#include "base/map.h"
#include "symbol/debug_sections.h"
#include "symbol/unwind.h"

enum { MOST_NAMED = 5 };

bool binary_open(struct binary *b) {
    if (b->opened)
        return true;
    b->opened = true;
    b->located = locate_binary(b->search, &b->identity, &b->file);
    GElf_Shdr section;
    GElf_Phdr segment;
    if (b->file.elf && !elf_section(b->file.elf, ".debug_info", &section))
        locate_debug_file(b->search, b->identity.path, &b->file, &b->file.build_id, &b->debug);
    for (int i = 0; b->file.elf && gelf_getphdr(b->file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && !vec_push(&b->segments, segment))
            return false;
    // perf inject's objects may have no program headers.
    if (b->segments.len || !elf_section(b->file.elf, ".text", &section))
        return true;
    return vec_push(&b->segments, (GElf_Phdr){.p_offset = section.sh_offset,
                                              .p_vaddr = section.sh_addr,
                                              .p_filesz = section.sh_size});
}

bool binary_address(const struct binary *b, uint64_t offset, uint64_t *address) {
    vec_each (segment, &b->segments) {
        *address = offset - segment->p_offset + segment->p_vaddr;
        if (offset - segment->p_offset < segment->p_filesz)
            return true;
    }
    return false;
}

bool binary_load_symbols(struct binary *b) {
    if (b->has_symtab)
        return true;
    b->has_symtab = true;
    GElf_Shdr section;
    Elf *full = elf_section(b->debug.elf, ".symtab", &section) ? b->debug.elf : b->file.elf;
    return elf_add_symbols(full, ".symtab", &b->symtab) &&
           elf_add_symbols(b->file.elf, ".dynsym", &b->symtab) && symtab_finish(&b->symtab) &&
           elf_add_plt(b->file.elf, &b->symtab, &b->plt);
}

Dwarf *binary_dwarf(struct binary *b) {
    if (b->has_dwarf)
        return b->dwarf;
    b->has_dwarf = true;
    Elf *elf = b->debug.elf ? b->debug.elf : b->file.elf;
    b->dwarf_unreadable = elf && !debug_sections_unpack(elf, &b->unpacked);
    if (elf && !b->dwarf_unreadable)
        b->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    return b->dwarf;
}

bool binary_describe(struct binary *b, uint64_t address, struct detail detail, source_vec *frames) {
    frames->len = 0;
    if (!binary_load_symbols(b))
        return false;
    const struct symbol *symbol = symtab_find(&b->plt, address);
    if (!symbol)
        symbol = symtab_find(&b->symtab, address);
    if (!symbol || !symbol->name[0])
        return true;
    if (!vec_push(frames, (struct source_frame){.function = str_of(symbol->name)}))
        return false;
    if ((!detail.inlined && !detail.lines) || !binary_dwarf(b))
        return true;
    if ((!b->source && !(b->source = source_index_new(b->dwarf))) ||
        !source_index_expand(b->source, address, detail.lines, frames))
        return false;
    if (!detail.inlined) {
        // As perf does, give the function the line that was running.
        frames->at[0] = (struct source_frame){frames->at[0].function, vec_last(frames).file,
                                              vec_last(frames).line};
        frames->len = 1;
    }
    return true;
}

struct binary *binary_set_add(struct binary_set *set, struct str path,
                              struct binary_identity identity) {
    uint64_t key[6] = {intern_add(&set->paths, path), identity.inode, identity.generation};
    memcpy(&key[3], identity.build_id.bytes, sizeof identity.build_id.bytes);
    uint32_t id = key[0] == NO_ID ? NO_ID : intern_add(&set->keys, STR_OBJECT(key));
    if (id != set->all.len)
        return id == NO_ID ? NULL : set->all.at[id];
    struct binary *binary = vec_reserve(&set->all, 1) ? calloc(1, sizeof *binary) : NULL;
    if (!binary)
        return NULL;
    binary->identity = identity;
    binary->identity.path = intern_key(&set->paths, key[0]).ptr;
    binary->search = set->search;
    return set->all.at[set->all.len++] = binary;
}

// perf notes one build-id for a path, when it ends. Files that took turns there all get that.
static void report_replaced(const struct binary_set *set, const char *input_name,
                            struct diag *diag) {
    struct map firsts = {0};
    for (size_t i = 0; i < set->all.len; i++) {
        const struct binary_identity *id = &set->all.at[i]->identity;
        uint64_t key[2] = {(uintptr_t)id->path, id->device};
        const struct binary **first = id->inode && id->build_id.size
                                          ? map_ensure(&firsts, STR_OBJECT(key), sizeof(void *))
                                          : NULL;
        if (!first)
            continue;
        const struct binary_identity *old = *first ? &(*first)->identity : id;
        if (old->inode != id->inode ||
            (old->generation && id->generation && old->generation != id->generation)) {
            diag_warn(diag,
                      "%s: %.300s was replaced during the recording, so its earlier samples may "
                      "have the later build's names; "
                      "record with --buildid-mmap",
                      input_name, id->path);
            break;
        }
        if (set->all.at[i]->file.elf)
            *first = set->all.at[i];
    }
    map_free(&firsts);
}

void binary_set_report(const struct binary_set *set, const char *input_name, struct diag *diag) {
    report_replaced(set, input_name, diag);
    static const char *const messages[][2] = {
        [LOCATED] = {"no inlined frames or lines for ",
                     ": the compressed DWARF is damaged, or too large for memory; install or build "
                     "it again"},
        [LOCATE_MISSING] =
            {"no names for ",
             ": missing; point --symfs at a copy, or unpack `perf archive`'s files into ~/.debug"},
        [LOCATE_REBUILT] =
            {"no names for ",
             ": rebuilt since the recording; record again, or point --symfs at the old build"},
    };
    for (enum located kind = LOCATED; kind <= LOCATE_REBUILT; kind++) {
        struct buf paths = {0};
        size_t count = 0;
        for (size_t i = 0; i < set->all.len; i++) {
            const struct binary *b = set->all.at[i];
            if (b->located == kind && (kind || b->dwarf_unreadable) && count++ < MOST_NAMED)
                buf_list_item(&paths, str_upto(str_of(b->identity.path), 300));
        }
        if (count)
            diag_warn(diag, "%s: %s%s%s%s", input_name, messages[kind][0], buf_cstr(&paths),
                      count > MOST_NAMED ? " and more" : "", messages[kind][1]);
        buf_free(&paths);
    }
}

static void binary_free(struct binary *b) {
    unwind_cache_free(b->unwind);
    source_index_free(b->source);
    dwarf_end(b->dwarf);
    symtab_free(&b->symtab);
    symtab_free(&b->plt);
    vec_free(&b->segments);
    elf_close(&b->debug);
    elf_close(&b->file);
    arena_free(&b->unpacked);
    free(b);
}

void binary_set_free(struct binary_set *set) {
    for (size_t i = 0; i < set->all.len; i++)
        binary_free(set->all.at[i]);
    vec_free(&set->all);
    intern_free(&set->keys);
    intern_free(&set->paths);
}
