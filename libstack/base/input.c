#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decode.h"

enum { PIPE_SIZE = 1 << 20 };

// Like read, but outlasts signals, and waits on a descriptor that does not block.
static ssize_t read_patiently(struct input *in, char *into, size_t size) {
    for (;;) {
        ssize_t got = read(in->fd, into, size);
        if (got >= 0)
            return got;
        if (errno == EAGAIN)
            input_ready(in, -1);
        else if (errno != EINTR)
            return -1;
    }
}

// Whether the end has come early because the file was truncated.
static bool has_shrunk(const struct input *in) {
    if (in->bytes_read >= in->file_size)
        return false;
    // Files in /sys state a size that they do not have, but never change it.
    struct stat now;
    if (fstat(in->fd, &now) != 0)
        return false;
    return (uint64_t)now.st_size < in->file_size;
}

static ssize_t read_descriptor(struct input *in, char *into, size_t size) {
    ssize_t got = read_patiently(in, into, size);
    if (got < 0) {
        diag_describe(in->diag, "%s: cannot read: %s", in->name, strerror(errno));
        return -1;
    }
    in->bytes_read += (uint64_t)got;
    if (got == 0 && has_shrunk(in)) {
        diag_describe(in->diag,
                      "%s: the file shrank while it was read; wait for its writer, then try again",
                      in->name);
        return -1;
    }
    if (in->diag->progress)
        in->diag->progress(in->name, in->bytes_read, in->file_size);
    return got;
}

static void close_descriptor(struct input *in) {
    if (in->fd != STDIN_FILENO)
        close(in->fd);
}

static const struct input_source descriptor_source = {read_descriptor, close_descriptor};

bool input_open_raw(struct input *in, const char *path, struct diag *diag) {
    *in = (struct input){.name = "<stdin>", .diag = diag, .fd = STDIN_FILENO};
    if (strcmp(path, "-") != 0) {
        in->name = path;
        in->fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    struct stat status;
    if (in->fd >= 0)
        in->source = &descriptor_source;
    if (in->fd < 0 || fstat(in->fd, &status))
        return diag_fail(diag, "%s: cannot open: %s", in->name, strerror(errno));
    if (S_ISREG(status.st_mode))
        in->file_size = (uint64_t)status.st_size;
#ifdef F_SETPIPE_SZ
    if (S_ISFIFO(status.st_mode))
        fcntl(in->fd, F_SETPIPE_SZ, PIPE_SIZE); // fewer switches between the two ends
#endif
    in->is_directory = S_ISDIR(status.st_mode);
    return true;
}

bool input_open(struct input *in, const char *path, struct diag *diag) {
    if (!input_open_raw(in, path, diag))
        return false;
    if (in->is_directory)
        return true;
    return decode_as_needed(in);
}

bool input_open_memory(struct input *in, const char *name, struct str bytes, struct diag *diag) {
    *in = (struct input){.name = name, .diag = diag, .fd = -1, .ended = true};
    in->has_cr = str_index(bytes, '\r') < bytes.len;
    buf_add(&in->buffer, bytes);
    if (in->buffer.failed)
        return false;
    return decode_as_needed(in);
}
