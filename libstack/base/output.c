#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compress.h"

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

static bool open_replacement(struct output *out, const char *path, const struct stat *old) {
    out->target = realpath(path, NULL); // a symbolic link stays one
    if (!out->target)
        return fail_with_errno(out, "resolve");
    if (!create_temporary(out, 0600))
        return false;
    // Only root may give a file away; for others it is enough that the mode is kept.
    if (fchown(out->fd, old->st_uid, old->st_gid) && errno != EPERM && errno != EINVAL)
        return fail_with_errno(out, "keep the owner");
    return !fchmod(out->fd, old->st_mode & 07777) || fail_with_errno(out, "keep the mode");
}

bool output_open(struct output *out, const char *path, struct diag *diag) {
    *out = (struct output){.diag = diag, .name = "standard output", .fd = STDOUT_FILENO};
    if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return true;
    out->name = path;
    out->fd = -1;
    struct stat old;
    if (stat(path, &old)) {
        out->target = strdup(path);
        return out->target && create_temporary(out, 0666);
    }
    if (S_ISREG(old.st_mode))
        return open_replacement(out, path, &old);
    out->fd = open(path, O_WRONLY | O_CLOEXEC); // a device or a pipe cannot be replaced
    return out->fd >= 0 || fail_with_errno(out, "open");
}

bool output_compress(struct output *out, enum compression kind) {
    if (kind)
        out->compressor = compressor_new(kind);
    return !kind || out->compressor;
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

static bool emit(struct output *out, struct str bytes, bool last) {
    if (out->compressor && !compressor_run(out->compressor, &bytes, last))
        out->failed = true;
    return !out->failed && write_all(out, bytes);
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

bool output_commit(struct output *out) {
    if (!output_flush(out) || !emit(out, STR(""), true))
        return false;
    if (!out->temporary)
        return true;
    if (out->durable && fsync(out->fd))
        return fail_with_errno(out, "write");
    int fd = out->fd;
    out->fd = -1;
    if (close(fd))
        return fail_with_errno(out, "write");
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
