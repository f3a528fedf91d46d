#include "symbol/locate.h"

#include <dlfcn.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cursor.h"

void locate_in_cache(struct buf *path, const struct build_id *id, const char *name) {
    const char *directory = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    path->len = 0;
    buf_printf(path, "%s/%s", directory ? directory : home ? home : "", directory ? "" : ".debug/");
    build_id_path(path, id);
    buf_printf(path, "/%s", name);
}

static bool open_with_id(struct elf_file *file, struct buf *path, const struct build_id *id) {
    if (elf_open(file, buf_cstr(path)) && !build_id_equal(&file->build_id, id))
        elf_close(file);
    return file->elf != NULL;
}

// The library is loaded only here, so that nothing else can reach the network.
static bool open_from_debuginfod(struct elf_file *file, const char *function,
                                 const struct build_id *id) {
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE), *(*begin)(void) = NULL;
    int (*find)(void *, const unsigned char *, int, char **) = NULL;
    void (*end)(void *) = NULL;
    if (!library)
        return false;
    *(void **)&begin = dlsym(library, "debuginfod_begin");
    *(void **)&find = dlsym(library, function);
    *(void **)&end = dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;
    char *found = NULL;
    int fd = client ? find(client, id->bytes, (int)id->size, &found) : -1;
    struct buf path = {0};
    buf_text(&path, fd >= 0 ? found : "");
    open_with_id(file, &path, id);
    buf_free(&path);
    if (fd >= 0)
        close(fd);
    if (client)
        end(client);
    free(found);
    dlclose(library);
    return file->elf != NULL;
}

// Without a build-id: whether the file is another inode than was mapped, or was written since.
static bool was_replaced(const struct elf_file *file, const struct binary_identity *identity) {
    struct stat now;
    unsigned long generation = 0;
    if (fstat(file->fd, &now))
        return false;
    if (identity->inode && (now.st_dev == identity->device || identity->foreign_kernel)) {
        if (now.st_ino != identity->inode)
            return true;
        if (identity->generation && !ioctl(file->fd, FS_IOC_GETVERSION, &generation) &&
            (uint32_t)generation != (uint32_t)identity->generation)
            return true;
    }
    const struct timespec *then = &identity->recorded;
    return then->tv_sec &&
           (now.st_mtim.tv_sec != then->tv_sec ? now.st_mtim.tv_sec > then->tv_sec
                                               : now.st_mtim.tv_nsec > then->tv_nsec);
}

static enum located open_at_own_path(const struct search_options *search,
                                     const struct binary_identity *identity, struct elf_file *file,
                                     struct buf *path) {
    bool is_vdso = !strcmp(identity->path, "[vdso]");
    buf_printf(path, "%s%s", search->symfs ? search->symfs : "", identity->path);
    if (!(is_vdso ? elf_open_own_vdso(file) : elf_open(file, buf_cstr(path))))
        return LOCATE_MISSING;
    if (identity->build_id.size ? build_id_equal(&file->build_id, &identity->build_id)
        : is_vdso               ? !identity->foreign_kernel
                                : search->symfs || !was_replaced(file, identity))
        return LOCATED;
    elf_close(file);
    return LOCATE_REBUILT;
}

enum located locate_binary(const struct search_options *search,
                           const struct binary_identity *identity, struct elf_file *file) {
    const struct build_id *id = &identity->build_id;
    struct buf path = {0};
    enum located result = open_at_own_path(search, identity, file, &path);
    if (result != LOCATED && id->size) {
        locate_in_cache(&path, id, strcmp(identity->path, "[vdso]") ? "elf" : "vdso");
        if (open_with_id(file, &path, id) ||
            (search->debuginfod && open_from_debuginfod(file, "debuginfod_find_executable", id)))
            result = LOCATED;
    }
    buf_free(&path);
    return result;
}

static bool has_checksum(const struct elf_file *file, uint32_t checksum) {
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static bool follow_debuglink(const char *root, const char *own_path, const struct elf_file *binary,
                             struct elf_file *debug, struct buf *path) {
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    GElf_Shdr header;
    struct str link = elf_section_bytes(elf_section(binary->elf, ".gnu_debuglink", &header)),
               directory = str_of(own_path);
    struct cursor tail = cursor_over(str_from(link, link.len - MIN(link.len, sizeof(uint32_t))));
    uint32_t checksum = cursor_u32(&tail);
    struct str name = str_split(&link, '\0');
    directory.len -= str_basename(directory).len;
    for (size_t i = 0; name.len && !debug->elf && i < COUNT_OF(places); i++) {
        path->len = 0;
        buf_printf(path, "%s%s%.*s%s%.*s", root, places[i][0], STR_ARG(directory), places[i][1],
                   STR_ARG(name));
        if (!elf_open(debug, buf_cstr(path)))
            continue;
        bool matches = binary->build_id.size ? build_id_equal(&debug->build_id, &binary->build_id)
                                             : has_checksum(debug, checksum);
        if (!matches || !elf_section(debug->elf, ".symtab", &header))
            elf_close(debug); // it may be the binary itself
    }
    return debug->elf != NULL;
}

static bool open_by_build_id(const char *root, const struct build_id *id, struct elf_file *debug,
                             struct buf *path) {
    path->len = 0;
    buf_printf(path, "%s/usr/lib/debug/", root);
    build_id_path(path, id);
    buf_text(path, ".debug");
    return open_with_id(debug, path, id);
}

bool locate_debug_file(const struct search_options *search, const char *own_path,
                       const struct elf_file *binary, const struct build_id *id,
                       struct elf_file *debug) {
    const char *root = search->symfs ? search->symfs : "";
    struct buf path = {0};
    locate_in_cache(&path, id, "debug");
    bool found =
        (id->size && (open_with_id(debug, &path, id) || open_by_build_id(root, id, debug, &path) ||
                      open_by_build_id("", id, debug, &path))) ||
        follow_debuglink(root, own_path, binary, debug, &path) ||
        (id->size && search->debuginfod &&
         open_from_debuginfod(debug, "debuginfod_find_debuginfo", id));
    buf_free(&path);
    return found;
}
