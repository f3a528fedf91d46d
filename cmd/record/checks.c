#include "record/checks.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/child.h"

// Returns whether a file is a program for this machine that names no dynamic linker.
static bool is_static(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ElfW(Ehdr) header;
    bool is_elf = read(fd, &header, sizeof header) == sizeof header &&
                  !memcmp(header.e_ident, ELFMAG, SELFMAG);
    bool has_linker = false;
    for (size_t i = 0; is_elf && i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment)
            break;
        if (segment.p_type == PT_INTERP)
            has_linker = true;
    }
    close(fd);
    return is_elf && !has_linker;
}

static bool check_command(const struct request *request, struct buf *path, struct diag *diag) {
    const char *name = words_next(&request->command, NULL);
    if (!name)
        return true;
    if (!find_program(name, path)) {
        if (strchr(name, '/') && access(name, F_OK) == 0)
            return diag_fail(diag, "%s: not an executable file", name);
        return diag_fail(diag, "%s: command not found", name);
    }
    // heaptrack would wait for ever.
    if (request->measure == MEASURE_ALLOC && is_static(buf_cstr(path)))
        return diag_fail(diag,
                         "%s is linked statically, so heaptrack cannot see its allocations; link "
                         "it dynamically, or for Go use a heap profile",
                         name);
    return true;
}

static bool check_recorder(const struct request *request, struct buf *path, struct diag *diag) {
    const char *name = request->measure == MEASURE_ALLOC ? "heaptrack" : "perf";
    if (find_program(name, path))
        return true;
    return diag_fail(diag,
                     "%s is not installed; the packages are linux-perf (Ubuntu: "
                     "linux-tools-generic) and heaptrack",
                     name);
}

bool request_check(const struct request *request, struct diag *diag) {
    for (size_t i = 0; i < request->pids.len; i++)
        if (!proc_state(request->pids.at[i]))
            return diag_fail(diag, "there is no process %d", request->pids.at[i]);
    struct stat status;
    if (request->keep && stat(request->keep, &status) == 0 && !S_ISREG(status.st_mode))
        return diag_fail(diag, "%s: --keep needs the name of a regular file", request->keep);
    struct buf path = {0};
    bool ok = check_command(request, &path, diag) && check_recorder(request, &path, diag);
    buf_free(&path);
    return ok;
}
