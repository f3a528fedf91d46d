#include "symbol/elf.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"

struct build_id build_id_of(struct str bytes) {
    struct build_id id = {.size = MIN(bytes.len, LONGEST_BUILD_ID)};
    if (id.size)
        memcpy(id.bytes, bytes.ptr, id.size);
    return id;
}

void build_id_path(struct buf *out, const struct build_id *id) {
    buf_text(out, ".build-id/");
    for (size_t i = 0; i < id->size; i++)
        buf_printf(out, "%02x%s", id->bytes[i], i ? "" : "/");
}

static uint64_t round_up_to_4(uint32_t size) {
    return ((uint64_t)size + 3) & ~(uint64_t)3;
}

struct build_id build_id_in_notes(struct str notes) {
    for (struct cursor c = cursor_over(notes); c.rest.len;) {
        uint32_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
        struct str name = cursor_padded_text(&c, round_up_to_4(name_size)),
                   body = cursor_bytes(&c, round_up_to_4(size));
        if (type == NT_GNU_BUILD_ID && str_is(name, "GNU"))
            return build_id_of(str_upto(body, size));
    }
    return (struct build_id){0};
}

struct str elf_section_bytes(Elf_Scn *section) {
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? (struct str){data->d_buf, data->d_size} : STR("");
}

static bool finish_opening(struct elf_file *file) {
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF) {
        elf_end(file->elf);
        if (file->fd >= 0)
            close(file->fd);
        free(file->image);
        *file = (struct elf_file){0};
        return false;
    }
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         !file->build_id.size && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            file->build_id = build_id_in_notes(elf_section_bytes(section));
    return true;
}

bool elf_open(struct elf_file *file, const char *path) {
    // The path comes from a recording, and opening a device or a pipe could hang or do worse.
    struct stat status;
    *file = (struct elf_file){.fd = !stat(path, &status) && S_ISREG(status.st_mode)
                                        ? open(path, O_RDONLY | O_CLOEXEC)
                                        : -1};
    elf_version(EV_CURRENT);
    if (file->fd >= 0)
        file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    return finish_opening(file);
}

bool elf_open_own_vdso(struct elf_file *file) {
    const ElfW(Ehdr) *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    *file = (struct elf_file){.fd = -1, .image = size ? malloc(size) : NULL};
    elf_version(EV_CURRENT);
    if (header && file->image)
        file->elf = elf_memory(memcpy(file->image, header, size), size);
    return finish_opening(file);
}

void elf_close(struct elf_file *file) {
    if (file->elf && file->fd >= 0)
        close(file->fd);
    elf_end(file->elf);
    free(file->image);
    *file = (struct elf_file){0};
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header) {
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            str_is(str_of(elf_strptr(elf, names, header->sh_name)), name))
            return section;
    return NULL;
}
