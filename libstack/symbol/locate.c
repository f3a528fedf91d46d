#include "symbol/locate.h"

#include <dlfcn.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "symbol/live.h"

// The directory for separate debug files, on most systems.
#define DEBUG_DIRECTORY "/usr/lib/debug"

void locate_in_cache(struct buf *path, const struct build_id *id, const char *name) {
    const char *directory = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    path->len = 0;
    if (directory)
        buf_printf(path, "%s/", directory);
    else
        buf_printf(path, "%s/.debug/", home ? home : "");
    build_id_path(path, id);
    buf_printf(path, "/%s", name);
}

static const char *root_of(const struct search_options *search) {
    return search->symfs ? search->symfs : "";
}

// Returns the path's text. One that memory did not suffice for would pass for a missing file.
static const char *finished_path(struct buf *path) {
    const char *text = buf_cstr(path);
    if (path->failed)
        memory_note_spoiled();
    return text;
}

static bool is_vdso(const struct binary_identity *identity) {
    return strcmp(identity->path, "[vdso]") == 0;
}

// Opens a file only if it is the build that is wanted.
static bool open_with_id(struct elf_file *file, const char *path, const struct build_id *id) {
    if (!elf_open(file, path))
        return false;
    if (build_id_equal(&file->build_id, id))
        return true;
    elf_close(file);
    return false;
}

static bool ask_debuginfod(void *library, const char *function, const struct build_id *id,
                           struct elf_file *file) {
    void *(*begin)(void);
    int (*find)(void *client, const unsigned char *id, int id_size, char **path);
    void (*end)(void *client);
    *(void **)&begin = dlsym(library, "debuginfod_begin");
    *(void **)&find = dlsym(library, function);
    *(void **)&end = dlsym(library, "debuginfod_end");
    if (!begin || !find || !end)
        return false;
    void *client = begin();
    if (!client)
        return false;
    bool opened = false;
    char *path = NULL;
    int fd = find(client, id->bytes, (int)id->size, &path);
    if (fd >= 0) {
        opened = open_with_id(file, path, id);
        close(fd);
    }
    end(client);
    free(path);
    return opened;
}

// The library is loaded only here, so that nothing else can reach the network.
static bool open_from_debuginfod(const struct search_options *search, const char *function,
                                 const struct build_id *id, struct elf_file *file) {
    if (!search->debuginfod || !id->size)
        return false;
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return false;
    bool opened = ask_debuginfod(library, function, id, file);
    dlclose(library);
    return opened;
}

static bool open_from_cache(const char *name, const struct build_id *id, struct elf_file *file) {
    if (!id->size)
        return false;
    struct buf path = {0};
    locate_in_cache(&path, id, name);
    bool opened = open_with_id(file, finished_path(&path), id);
    buf_free(&path);
    return opened;
}

// perf inject writes the generation 1 for the objects that it makes, whatever theirs is.
static bool knows_generation(const struct binary_identity *identity) {
    bool is_injected = str_starts(str_basename(str_of(identity->path)), "jitted-");
    if (is_injected && identity->generation == 1)
        return false;
    return identity->generation != 0;
}

// A file system gives an inode's number to a new file, but then with a new generation.
static bool is_other_inode(int fd, const struct stat *now, const struct binary_identity *identity) {
    bool comparable = now->st_dev == identity->device || identity->foreign_kernel;
    if (!identity->inode || !comparable)
        return false;
    if (now->st_ino != identity->inode)
        return true;
    unsigned long generation = 0;
    if (!knows_generation(identity) || ioctl(fd, FS_IOC_GETVERSION, &generation) != 0)
        return false;
    return (uint32_t)generation != (uint32_t)identity->generation;
}

static bool is_later(struct timespec time, struct timespec other) {
    if (time.tv_sec != other.tv_sec)
        return time.tv_sec > other.tv_sec;
    return time.tv_nsec > other.tv_nsec;
}

// Tells whether the file is another inode than was mapped, or was written since.
static bool was_replaced(const struct elf_file *file, const struct binary_identity *identity) {
    struct stat now;
    if (fstat(file->fd, &now) != 0)
        return false;
    if (is_other_inode(file->fd, &now, identity))
        return true;
    return identity->recorded.tv_sec && is_later(now.st_mtim, identity->recorded);
}

static bool is_recorded_build(const struct search_options *search,
                              const struct binary_identity *identity, const struct elf_file *file) {
    if (identity->build_id.size)
        return build_id_equal(&file->build_id, &identity->build_id);
    if (is_vdso(identity))
        return !identity->foreign_kernel;
    if (search->symfs)
        return true; // The inode and time of a copy say nothing.
    return !was_replaced(file, identity);
}

static bool open_at_own_path(const struct search_options *search,
                             const struct binary_identity *identity, struct elf_file *file) {
    if (is_vdso(identity))
        return elf_open_own_vdso(file);
    struct buf path = {0};
    buf_printf(&path, "%s%s", root_of(search), identity->path);
    bool opened = elf_open(file, finished_path(&path));
    buf_free(&path);
    return opened;
}

// Inode numbers repeat between file systems, and an overlay shows another device than was recorded.
// Then the process must be the recorded one.
static bool is_mapped_file(const struct binary_identity *identity, const struct elf_file *file) {
    struct stat now;
    if (fstat(file->fd, &now) != 0 || now.st_ino != identity->inode)
        return false;
    if (was_replaced(file, identity))
        return false;
    if (now.st_dev == identity->device)
        return true;
    if (live_has_mapping(identity->pid, identity->address, identity->path))
        return true;
    // It may have mapped the file anew, after an exec.
    return identity->recorded.tv_sec && live_started_by(identity->pid, identity->recorded);
}

// perf notes one build-id for a path, though containers may each have their own file there. So the
// very file that was mapped is right whatever its build-id.
static bool open_in_container(const struct binary_identity *identity, struct elf_file *file) {
    if (!identity->mounts)
        return false;
    struct live_root root = live_root_of(identity->pid);
    if (!open_at_own_path(&(struct search_options){.symfs = root.path}, identity, file))
        return false;
    const struct build_id *id = &identity->build_id;
    if (id->size && build_id_equal(&file->build_id, id))
        return true;
    if (is_mapped_file(identity, file))
        return true;
    elf_close(file);
    return false;
}

// Overlays and tmpfs, of which containers are made, have devices with the major number 0. An
// overlay may change the device and the upper half of the inode number.
static bool is_namesake(const struct stat *now, const struct binary_identity *identity) {
    if (major(identity->device) != 0 || now->st_dev == identity->device)
        return false;
    return (uint32_t)now->st_ino != (uint32_t)identity->inode;
}

bool locate_is_doubtful(const struct search_options *search, const struct binary_identity *identity,
                        const struct elf_file *file) {
    if (!file->elf || !identity->inode || identity->foreign_kernel || search->symfs)
        return false;
    struct stat used;
    struct stat ours;
    if (fstat(file->fd, &used) != 0 || stat(identity->path, &ours) != 0)
        return false;
    bool uses_ours = used.st_dev == ours.st_dev && used.st_ino == ours.st_ino;
    return uses_ours && is_namesake(&ours, identity);
}

enum located locate_binary(const struct search_options *search,
                           const struct binary_identity *identity, struct elf_file *file) {
    if (open_in_container(identity, file))
        return LOCATED;
    enum located fault = LOCATE_MISSING;
    if (open_at_own_path(search, identity, file)) {
        if (is_recorded_build(search, identity, file))
            return LOCATED;
        elf_close(file);
        fault = LOCATE_REBUILT;
    }
    const struct build_id *id = &identity->build_id;
    if (open_from_cache(is_vdso(identity) ? "vdso" : "elf", id, file))
        return LOCATED;
    if (open_from_debuginfod(search, "debuginfod_find_executable", id, file))
        return LOCATED;
    return fault;
}

static bool has_checksum(const struct elf_file *file, uint32_t checksum) {
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    if (!bytes)
        return false;
    return crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static bool is_debug_file_of(const struct elf_file *debug, const struct elf_file *binary,
                             uint32_t checksum) {
    if (!elf_has_section(debug->elf, ".symtab"))
        return false; // It may be the stripped binary itself.
    if (binary->build_id.size)
        return build_id_equal(&debug->build_id, &binary->build_id);
    return has_checksum(debug, checksum);
}

// The section .gnu_debuglink starts with a file's name, and ends with that file's checksum.
static bool follow_debuglink(const char *root, const char *own_path, const struct elf_file *binary,
                             struct elf_file *debug) {
    // These stand around the binary's own directory.
    static const struct {
        const char *before;
        const char *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_DIRECTORY, ""}};

    GElf_Shdr header;
    struct str link = elf_section_bytes(elf_section(binary->elf, ".gnu_debuglink", &header));
    struct cursor tail = cursor_over(str_from(link, link.len - MIN(link.len, sizeof(uint32_t))));
    uint32_t checksum = cursor_u32(&tail);
    struct str name = str_split(&link, '\0');
    if (!name.len)
        return false;
    struct str directory = str_of(own_path);
    directory.len -= str_basename(directory).len;

    struct buf path = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        path.len = 0;
        buf_printf(&path, "%s%s%.*s%s%.*s", root, places[i].before, STR_ARG(directory),
                   places[i].after, STR_ARG(name));
        if (!elf_open(debug, finished_path(&path)))
            continue;
        if (is_debug_file_of(debug, binary, checksum))
            break;
        elf_close(debug);
    }
    buf_free(&path);
    return debug->elf != NULL;
}

static bool open_by_build_id(const char *root, const struct build_id *id, struct elf_file *debug) {
    if (!id->size)
        return false;
    struct buf path = {0};
    buf_printf(&path, "%s" DEBUG_DIRECTORY "/", root);
    build_id_path(&path, id);
    buf_text(&path, ".debug");
    bool opened = open_with_id(debug, finished_path(&path), id);
    buf_free(&path);
    return opened;
}

bool locate_debug_file_in_container(const struct binary_identity *identity,
                                    const struct elf_file *binary, struct elf_file *debug) {
    if (!identity->mounts)
        return false;
    struct live_root root = live_root_of(identity->pid);
    if (open_by_build_id(root.path, &binary->build_id, debug))
        return true;
    return follow_debuglink(root.path, identity->path, binary, debug);
}

bool locate_debug_file(const struct search_options *search, const char *own_path,
                       const struct elf_file *binary, const struct build_id *id,
                       struct elf_file *debug) {
    if (open_from_cache("debug", id, debug))
        return true;
    if (open_by_build_id(root_of(search), id, debug))
        return true;
    if (open_by_build_id("", id, debug))
        return true;
    if (follow_debuglink(root_of(search), own_path, binary, debug))
        return true;
    return open_from_debuginfod(search, "debuginfod_find_debuginfo", id, debug);
}
