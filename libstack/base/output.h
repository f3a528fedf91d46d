// Buffered bytes to standard output, or to a file that is replaced only when all went well.
#pragma once

#include "base/input.h"
#include "base/original.h"

struct output {
    struct buf buf; // writers append here, and call output_spill now and then
    struct diag *diag;
    const char *name; // for messages
    int fd;
    bool failed;
    bool pipe_closed;         // the failure was that nobody reads any more
    char *target, *temporary; // both NULL when writing directly
    // Control characters are replaced, as they are at first on a terminal. A writer that sends its
    // own escape sequences clears this, and passes the input's text through base/terminal itself.
    bool hides_controls;
    // The name of an input that is this same file and is still to be read. Writing then fails.
    const char *feeds_input;
    // The file that is being rewritten in place, or NULL. It is replaced only if it is unchanged.
    const struct original *original;
    struct compressor *compressor;
};

// NULL or "-" is standard output. Symbolic links are followed, and a name such as /dev/stderr or
// /dev/fd/3 means that descriptor. Call output_close whether or not this succeeds.
bool output_open(struct output *out, const char *path, struct diag *diag);
// Compresses all that is written from here on.
bool output_compress(struct output *out, enum compression kind);

bool output_flush(struct output *out);
// Flushes if the buffer has grown large.
static inline bool output_spill(struct output *out) {
    return out->buf.len < (256 << 10) || output_flush(out);
}
// Writes bytes after those in the buffer; large runs are not copied.
bool output_write(struct output *out, struct str bytes);

// Flushes, and moves the temporary file into place. No other thread may be running.
bool output_commit(struct output *out);
// Removes the temporary file, unless it was committed.
void output_close(struct output *out);
