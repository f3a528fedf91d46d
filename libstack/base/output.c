#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/destination.h"
#include "base/terminal.h"

enum { DIRECT_WRITE = 64 << 10, MOST_NAME_TRIES = 1000 };

static bool fail_with_errno(struct output *out, const char *action) {
    out->failed = true;
    out->pipe_closed = errno == EPIPE;
    return diag_fail(out->diag, "%s: cannot %s: %s", out->name, action, strerror(errno));
}

// The file lies beside the target, because rename cannot cross file systems.
static bool create_temporary(struct output *out, mode_t mode) {
    struct str target = str_of(out->target);
    struct str directory = str_upto(target, target.len - str_basename(target).len);
    struct buf path = {0};
    for (int attempt = 0; out->fd < 0 && attempt < MOST_NAME_TRIES; attempt++) {
        path.len = 0;
        buf_printf(&path, "%.*s.stacktools-%d-%d.tmp", STR_ARG(directory), (int)getpid(), attempt);
        out->fd = open(buf_cstr(&path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (out->fd < 0 && errno != EEXIST)
            break;
    }
    if (out->fd >= 0) {
        out->temporary = path.ptr;
        return true;
    }
    if (!path.failed)
        fail_with_errno(out, "create a file there");
    buf_free(&path);
    return false;
}

static bool open_replacement(struct output *out, const struct stat *old) {
    if (!create_temporary(out, 0600))
        return false;
    // Only root may give a file away; for others it is enough that the mode is kept.
    if (fchown(out->fd, old->st_uid, old->st_gid) && errno != EPERM && errno != EINVAL)
        return fail_with_errno(out, "keep the owner");
    if (fchmod(out->fd, old->st_mode & ALLPERMS) != 0)
        return fail_with_errno(out, "keep the mode");
    return true;
}

// Shares the descriptor's position and its O_APPEND, which opening its name again would not.
static bool open_descriptor(struct output *out, int fd) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return fail_with_errno(out, "write");
    }
    out->fd = fd;
    if (fd != STDOUT_FILENO)
        out->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (out->fd < 0)
        return fail_with_errno(out, "open");
    return true;
}

static bool open_directly(struct output *out, const char *path, int flags) {
    out->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags);
    if (out->fd < 0)
        return fail_with_errno(out, "open");
    return true;
}

static bool open_path(struct output *out, const char *path) {
    struct destination destination;
    if (!destination_find(&destination, path))
        return fail_with_errno(out, "resolve");
    if (destination.fd >= 0)
        return open_descriptor(out, destination.fd);
    // Asking by the first name lets the kernel refuse a link that it would not follow for us.
    struct stat old;
    bool exists = !stat(path, &old);
    if (!exists && errno != ENOENT)
        return fail_with_errno(out, "create a file there");
    if (exists && !S_ISREG(old.st_mode))
        return open_directly(out, path, 0); // a device or a pipe cannot be replaced
    if (destination.is_proc_link)
        return open_directly(out, path, O_APPEND); // nor can what another process has open
    out->target = strdup(destination.path);        // a symbolic link stays one
    if (!out->target)
        return false;
    if (exists)
        return open_replacement(out, &old);
    return create_temporary(out, DEFFILEMODE);
}

bool output_open(struct output *out, const char *path, struct diag *diag) {
    *out = (struct output){.diag = diag, .name = path, .fd = -1};
    bool opened;
    if (!path || strcmp(path, "-") == 0) {
        out->name = "standard output";
        opened = open_descriptor(out, STDOUT_FILENO);
    } else {
        opened = open_path(out, path);
    }
    if (opened)
        out->hides_controls = isatty(out->fd);
    return opened;
}

bool output_compress(struct output *out, enum compression kind) {
    if (kind == COMPRESSION_NONE)
        return true;
    out->compressor = compressor_new(kind, out->name, out->diag);
    return out->compressor != NULL;
}

static bool write_all(struct output *out, struct str bytes) {
    while (bytes.len) {
        ssize_t written = write(out->fd, bytes.ptr, bytes.len);
        if (written >= 0)
            bytes = str_from(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = out->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return fail_with_errno(out, "write");
    }
    return true;
}

static bool write_without_controls(struct output *out, struct str bytes) {
    struct buf shown = {0};
    terminal_lines(&shown, bytes);
    out->failed |= shown.failed;
    bool ok = !out->failed && write_all(out, buf_str(&shown));
    buf_free(&shown);
    return ok;
}

static bool emit(struct output *out, struct str bytes, bool last) {
    if (out->feeds_input && bytes.len) {
        out->failed = true;
        return diag_fail(out->diag,
                         "%s: the input is also the output, and would never end; write to another "
                         "file, or replace this one with -o",
                         out->feeds_input);
    }
    if (out->compressor && !compressor_run(out->compressor, &bytes, last))
        out->failed = true;
    if (out->failed)
        return false;
    if (out->hides_controls)
        return write_without_controls(out, bytes);
    return write_all(out, bytes);
}

bool output_flush(struct output *out) {
    struct str bytes = buf_str(&out->buf);
    out->buf.len = 0;
    out->failed |= out->buf.failed;
    return emit(out, bytes, false);
}

bool output_write(struct output *out, struct str bytes) {
    if (bytes.len >= DIRECT_WRITE)
        return output_flush(out) && emit(out, bytes, false);
    buf_add(&out->buf, bytes);
    return output_spill(out);
}

static bool replace_original(struct output *out) {
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    bool ok = original_replace(out->original, out->temporary, out->target);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return ok;
}

bool output_commit(struct output *out) {
    if (!output_flush(out) || !emit(out, STR(""), true))
        return false;
    if (!out->temporary)
        return true;
    // What replaces the only copy must reach the disk first.
    if (out->original && fsync(out->fd))
        return fail_with_errno(out, "write");
    int fd = out->fd;
    out->fd = -1;
    if (close(fd))
        return fail_with_errno(out, "write");
    if (out->original)
        return replace_original(out);
    if (rename(out->temporary, out->target))
        return fail_with_errno(out, "replace");
    out->temporary[0] = '\0'; // not freed yet: a signal handler may be looking at it
    return true;
}

void output_close(struct output *out) {
    if (out->fd >= 0 && out->fd != STDOUT_FILENO)
        close(out->fd);
    if (out->temporary && out->temporary[0])
        unlink(out->temporary);
    free(out->temporary);
    free(out->target);
    compressor_free(out->compressor);
    buf_free(&out->buf);
    *out = (struct output){.fd = -1};
}
