#include "symbol/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/memory.h"

struct build_id build_id_of(struct str bytes) {
    struct build_id id = {.size = MIN(bytes.len, LONGEST_BUILD_ID)};
    if (id.size)
        memcpy(id.bytes, bytes.ptr, id.size);
    return id;
}

struct build_id build_id_parse(struct str text) {
    struct build_id id = {0};
    struct str digits = str_take(&text, is_hex);
    while (id.size < LONGEST_BUILD_ID && digits.len >= 2) {
        struct str pair = str_upto(digits, 2);
        id.bytes[id.size++] = (uint8_t)str_take_hex(&pair);
        digits = str_from(digits, 2);
    }
    return id;
}

void build_id_path(struct buf *out, const struct build_id *id) {
    buf_text(out, ".build-id/");
    for (size_t i = 0; i < id->size; i++) {
        buf_printf(out, "%02x", id->bytes[i]);
        if (i == 0)
            buf_char(out, '/');
    }
}

static uint64_t round_up_to_4(uint32_t size) {
    return ((uint64_t)size + 3) & ~(uint64_t)3;
}

struct build_id build_id_in_notes(struct str notes) {
    struct cursor c = cursor_over(notes);
    while (c.rest.len) {
        uint32_t name_size = cursor_u32(&c);
        uint32_t body_size = cursor_u32(&c);
        uint32_t type = cursor_u32(&c);
        struct str name = cursor_padded_text(&c, round_up_to_4(name_size));
        struct str body = cursor_bytes(&c, round_up_to_4(body_size));
        if (type == NT_GNU_BUILD_ID && str_is(name, "GNU"))
            return build_id_of(str_upto(body, body_size));
    }
    return (struct build_id){0};
}

static Elf_Data *load_section(Elf_Scn *section) {
    errno = 0;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        memory_check_library_failure();
    return data;
}

struct str elf_section_bytes(Elf_Scn *section) {
    if (!section)
        return STR("");
    Elf_Data *data = load_section(section);
    if (!data || !data->d_buf)
        return STR("");
    return (struct str){data->d_buf, data->d_size};
}

static struct build_id find_build_id(Elf *elf) {
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
            continue;
        struct build_id id = build_id_in_notes(elf_section_bytes(section));
        if (id.size)
            return id;
    }
    return (struct build_id){0};
}

// Keeps the file if libelf took it for ELF, and otherwise leaves it closed.
static bool finish_opening(struct elf_file *file) {
    if (file->elf && elf_kind(file->elf) == ELF_K_ELF) {
        // libelf loads all section headers when the first is asked for.
        GElf_Shdr header;
        errno = 0;
        if (!gelf_getshdr(elf_nextscn(file->elf, NULL), &header))
            memory_check_library_failure();
        file->build_id = find_build_id(file->elf);
        return true;
    }
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    free(file->image);
    *file = (struct elf_file){0};
    return false;
}

bool elf_open(struct elf_file *file, const char *path) {
    *file = (struct elf_file){0};
    // The path comes from a recording, and opening a device or a pipe could hang or do worse.
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);
    file->fd = fd;
    errno = 0;
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (!file->elf)
        memory_check_library_failure();
    return finish_opening(file);
}

bool elf_open_own_vdso(struct elf_file *file) {
    *file = (struct elf_file){0};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    // The section headers come last. libelf needs a copy that it may write to.
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    file->image = malloc(size);
    if (!file->image)
        return false;
    memcpy(file->image, header, size);
    elf_version(EV_CURRENT);
    file->fd = -1;
    file->elf = elf_memory(file->image, size);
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
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        if (str_is(str_of(elf_strptr(elf, names, header->sh_name)), name))
            return section;
    }
    return NULL;
}

bool elf_has_section(Elf *elf, const char *name) {
    GElf_Shdr header;
    return elf_section(elf, name, &header) != NULL;
}

Elf_Data *elf_section_data(Elf *elf, const char *name, GElf_Shdr *header) {
    Elf_Scn *section = elf_section(elf, name, header);
    if (!section)
        return NULL;
    return load_section(section);
}
