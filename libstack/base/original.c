#include "base/original.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/str.h"

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_same_content(const struct stat *a, const struct stat *b) {
    return is_same_file(a, b) && a->st_size == b->st_size && is_same_time(a->st_mtim, b->st_mtim);
}

// Whether an entry of /proc/PID/fd is this file, opened for writing.
static bool descriptor_writes(int directory, const char *name, const struct stat *file) {
    // The link's own mode tells how the file was opened.
    struct stat link;
    if (fstatat(directory, name, &link, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (!(link.st_mode & S_IWUSR))
        return false;
    struct stat opened;
    if (fstatat(directory, name, &opened, 0) != 0)
        return false;
    return is_same_file(&opened, file);
}

static bool process_writes(const char *pid, const struct stat *file) {
    char path[sizeof "/proc//fd" + NAME_MAX];
    snprintf(path, sizeof path, "/proc/%s/fd", pid);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return false;
    bool writes = false;
    while (!writes) {
        const struct dirent *entry = readdir(descriptors);
        if (!entry)
            break;
        writes = descriptor_writes(dirfd(descriptors), entry->d_name, file);
    }
    closedir(descriptors);
    return writes;
}

// Sees only the processes that we may inspect.
static bool any_process_writes(const struct stat *file) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool writes = false;
    while (!writes) {
        const struct dirent *entry = readdir(processes);
        if (!entry)
            break;
        if (is_digit(entry->d_name[0]))
            writes = process_writes(entry->d_name, file);
    }
    closedir(processes);
    return writes;
}

// These refuse a lease whenever the server has not delegated the file to us.
static bool is_on_network(int fd) {
    static const uint32_t cifs = 0xff534d42;
    static const uint32_t smb2 = 0xfe534d42;
    struct statfs system;
    if (fstatfs(fd, &system))
        return false;
    uint32_t type = (uint32_t)system.f_type;
    return type == NFS_SUPER_MAGIC || type == cifs || type == smb2;
}

// Fails if the file is open for writing. The kernel knows: it grants a read lease only if not, and
// then makes new writers wait. But it grants none on another user's file, nor on every file system.
static bool exclude_writers(const struct original *o, bool *leased) {
    // A new writer is announced by a signal. Unlike SIGIO, this one does not end the process.
    fcntl(o->fd, F_SETSIG, SIGURG);
    *leased = !fcntl(o->fd, F_SETLEASE, F_RDLCK);
    if (*leased)
        return true;
    bool is_known_busy = errno == EAGAIN && !is_on_network(o->fd);
    if (!is_known_busy && !any_process_writes(&o->status))
        return true;
    return diag_fail(o->diag,
                     "%s: the file is open for writing, so it is left as it is; wait for its "
                     "writer, or use -o to convert a copy",
                     o->name);
}

static void admit_writers(const struct original *o) {
    fcntl(o->fd, F_SETLEASE, F_UNLCK);
}

bool original_open(struct original *o, const char *path, struct diag *diag) {
    *o = (struct original){.name = path, .diag = diag, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (o->fd < 0 || fstat(o->fd, &o->status))
        return diag_fail(diag, "%s: cannot open: %s", path, strerror(errno));
    bool leased;
    bool ok = exclude_writers(o, &leased);
    admit_writers(o); // keeping the lease would stall a traced program for the whole run
    return ok;
}

static bool refuse_changed(const struct original *o) {
    return diag_fail(o->diag,
                     "%s: the file changed while it was read, so it is left as it is; wait for its "
                     "writer, then try again",
                     o->name);
}

static bool exchange(const char *a, const char *b) {
    return !renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

// For file systems that cannot exchange two names.
static bool replace_plainly(const struct original *o, char *temporary, const char *target) {
    if (rename(temporary, target))
        return diag_fail(o->diag, "%s: cannot replace: %s", o->name, strerror(errno));
    temporary[0] = '\0';
    return true;
}

static bool replace_if_unchanged(const struct original *o, char *temporary, const char *target,
                                 bool leased) {
    struct stat now;
    if (lstat(target, &now) != 0)
        return refuse_changed(o);
    if (!is_same_content(&now, &o->status) || !is_same_time(now.st_ctim, o->status.st_ctim))
        return refuse_changed(o);
    // Someone may get in after that check. An exchange lets us look at what we displaced.
    if (!exchange(temporary, target)) {
        if (errno == ENOENT)
            return refuse_changed(o);
        return replace_plainly(o, temporary, target);
    }
    bool writer_waits = leased && fcntl(o->fd, F_GETLEASE) != F_RDLCK;
    if (!writer_waits && !lstat(temporary, &now) && is_same_content(&now, &o->status))
        return true;
    if (exchange(temporary, target))
        return refuse_changed(o);
    diag_describe(o->diag, "%s: the file changed, and cannot be put back (%s); it is now %s",
                  o->name, strerror(errno), temporary);
    temporary[0] = '\0';
    return false;
}

bool original_replace(const struct original *o, char *temporary, const char *target) {
    bool leased;
    bool ok = exclude_writers(o, &leased) && replace_if_unchanged(o, temporary, target, leased);
    admit_writers(o);
    return ok;
}

void original_close(struct original *o) {
    if (o->fd >= 0)
        close(o->fd);
    o->fd = -1;
}
