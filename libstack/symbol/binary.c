#include "symbol/binary.h"

#include <errno.h>

#include "base/memory.h"
#include "symbol/debug_sections.h"

static bool read_code_segments(struct binary *binary) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->file.elf, i, &segment); i++) {
        bool has_code = segment.p_type == PT_LOAD && (segment.p_flags & PF_X);
        if (has_code && !vec_push(&binary->segments, segment))
            return false;
    }
    if (binary->segments.len)
        return true;

    // perf inject's objects may have no program headers.
    GElf_Shdr text;
    if (!elf_section(binary->file.elf, ".text", &text))
        return true;
    segment = (GElf_Phdr){
        .p_offset = text.sh_offset,
        .p_vaddr = text.sh_addr,
        .p_filesz = text.sh_size,
    };
    return vec_push(&binary->segments, segment);
}

bool binary_open(struct binary *binary) {
    if (binary->opened)
        return true;
    binary->opened = true;
    binary->located = locate_binary(binary->search, &binary->identity, &binary->file);
    if (!binary->file.elf)
        return true;
    bool has_debug_info = elf_has_section(binary->file.elf, ".debug_info");
    if (!has_debug_info)
        has_debug_info =
            locate_debug_file_in_container(&binary->identity, &binary->file, &binary->debug);
    if (!has_debug_info)
        locate_debug_file(binary->search, binary->identity.path, &binary->file,
                          &binary->file.build_id, &binary->debug);
    return read_code_segments(binary);
}

bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address) {
    vec_each (segment, &binary->segments) {
        uint64_t within = offset - segment->p_offset;
        *address = segment->p_vaddr + within;
        if (within < segment->p_filesz)
            return true;
    }
    return false;
}

bool binary_offset(const struct binary *binary, uint64_t address, uint64_t *offset) {
    vec_each (segment, &binary->segments) {
        uint64_t within = address - segment->p_vaddr;
        *offset = segment->p_offset + within;
        if (within < segment->p_filesz)
            return true;
    }
    return false;
}

// Adds the symbols of the fullest table that there is, other than .dynsym.
static bool add_static_symbols(struct binary *binary) {
    if (elf_has_section(binary->debug.elf, ".symtab"))
        return elf_add_symbols(binary->debug.elf, ".symtab", &binary->symtab);
    if (elf_has_section(binary->file.elf, ".symtab"))
        return elf_add_symbols(binary->file.elf, ".symtab", &binary->symtab);
    binary->mini_status = mini_debug_open(&binary->mini, binary->file.elf);
    if (binary->mini_status == MINI_DEBUG_NO_MEMORY)
        return false;
    return elf_add_symbols(binary->mini.elf, ".symtab", &binary->symtab);
}

bool binary_load_symbols(struct binary *binary) {
    if (binary->has_symtab)
        return true;
    binary->has_symtab = true;
    if (!add_static_symbols(binary))
        return false;
    if (!elf_add_symbols(binary->file.elf, ".dynsym", &binary->symtab))
        return false;
    if (!symtab_finish(&binary->symtab))
        return false;
    return elf_add_plt(binary->file.elf, &binary->symtab, &binary->plt);
}

Dwarf *binary_dwarf(struct binary *binary) {
    if (binary->has_dwarf)
        return binary->dwarf;
    binary->has_dwarf = true;
    Elf *elf = binary->debug.elf ? binary->debug.elf : binary->file.elf;
    if (!elf)
        return NULL;
    if (!debug_sections_unpack(elf, &binary->unpacked)) {
        binary->dwarf_unreadable = true;
        return NULL;
    }
    errno = 0;
    binary->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!binary->dwarf)
        memory_check_library_failure();
    return binary->dwarf;
}

// Adds what the DWARF knows to `frames`, which holds the function at the address.
static bool add_detail(struct binary *binary, uint64_t address, struct detail detail,
                       source_vec *frames) {
    if (!binary_dwarf(binary))
        return true;
    if (!binary->source)
        binary->source = source_index_new(binary->dwarf);
    if (!binary->source)
        return false;
    if (!source_index_expand(binary->source, address, detail.lines, frames))
        return false;
    if (!detail.inlined) {
        // The function keeps its own line, which is the call site of whatever was inlined there.
        frames->len = 1;
    }
    return true;
}

bool binary_describe(struct binary *binary, uint64_t address, struct detail detail,
                     source_vec *frames) {
    frames->len = 0;
    if (!binary_load_symbols(binary))
        return false;
    const struct symbol *symbol = symtab_find(&binary->plt, address);
    if (!symbol)
        symbol = symtab_find(&binary->symtab, address);
    if (!symbol || !symbol->name[0])
        return true;
    if (!vec_push(frames, (struct source_frame){.function = str_of(symbol->name)}))
        return false;
    if (!detail.inlined && !detail.lines)
        return true;
    return add_detail(binary, address, detail, frames);
}

void binary_close(struct binary *binary) {
    cfi_reader_free(&binary->cfi);
    source_index_free(binary->source);
    dwarf_end(binary->dwarf);
    symtab_free(&binary->symtab);
    symtab_free(&binary->plt);
    vec_free(&binary->segments);
    elf_close(&binary->mini);
    elf_close(&binary->debug);
    elf_close(&binary->file);
    arena_free(&binary->unpacked);
}
