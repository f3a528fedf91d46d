#include "symbol/mini_debug.h"

#include <lzma.h>

#include "base/memory.h"

// A small section must not be able to claim all memory.
enum {
    DECODER_MEMORY = 128 << 20, // `xz -9` needs half of this.
    MOST_EXPANSION = 100,       // This is well beyond what symbols compress by.
    MOST_PADDING = 16 << 20,    // Alignment adds zeros, which compress to almost nothing.
    LARGEST_IMAGE = 1 << 30,
    STEP = 64 << 10, // The image grows by this much at a time.
};

typedef VEC(char) byte_vec;

// Returns LZMA_STREAM_END if all went well. The caller frees `image` in any case.
static lzma_ret unpack(struct str packed, byte_vec *image) {
    uint64_t plausible = MOST_PADDING + (uint64_t)packed.len * MOST_EXPANSION;
    uint64_t limit = MIN(plausible, LARGEST_IMAGE);
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, DECODER_MEMORY, 0);
    stream.next_in = (const uint8_t *)packed.ptr;
    stream.avail_in = packed.len;
    while (status == LZMA_OK && image->len < limit) {
        if (!vec_reserve(image, STEP)) {
            status = LZMA_MEM_ERROR;
            break;
        }
        stream.next_out = (uint8_t *)image->at + image->len;
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        image->len += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    return status;
}

// Names that are compressed once more do not count: libelf would unpack them without any limit.
static bool has_symbols(Elf *elf) {
    GElf_Shdr symbols;
    if (!elf_section_data(elf, ".symtab", &symbols))
        return false;
    GElf_Shdr names;
    if (!gelf_getshdr(elf_getscn(elf, symbols.sh_link), &names))
        return false;
    return names.sh_type == SHT_STRTAB && !(names.sh_flags & SHF_COMPRESSED);
}

enum mini_debug mini_debug_open(struct elf_file *inner, Elf *outer) {
    *inner = (struct elf_file){0};
    GElf_Shdr header;
    Elf_Scn *section = elf_section(outer, ".gnu_debugdata", &header);
    if (!section)
        return MINI_DEBUG_ABSENT;

    byte_vec image = {0};
    lzma_ret status = unpack(elf_section_bytes(section), &image);
    *inner = (struct elf_file){.fd = -1, .image = image.at};
    if (status == LZMA_STREAM_END)
        inner->elf = elf_memory(image.at, image.len);
    if (has_symbols(inner->elf))
        return MINI_DEBUG_OPENED;

    elf_close(inner);
    if (status != LZMA_MEM_ERROR)
        return MINI_DEBUG_DAMAGED;
    memory_note_exhausted();
    return MINI_DEBUG_NO_MEMORY;
}
