// Buffered bytes to standard output, or to a file that is replaced only when all went well.
#pragma once

#include "base/input.h"
#include "base/original.h"

// A buffer of this size is worth writing.
enum { OUTPUT_SPILL_SIZE = 256 << 10 };

// A destination for bytes.
struct output {
    struct buf buf;    // Writers append here, and call output_spill now and then.
    struct diag *diag; // Failures are described here.
    const char *name;  // Messages call the output this.
    int fd;            // This is the descriptor, or -1.
    bool failed;       // Something could not be written, so nothing more will be.
    bool pipe_closed;  // The failure was that nobody reads any more.
    char *target;      // This is the path to replace, or NULL when writing directly.
    char *temporary;   // This is the path that is written meanwhile, or NULL likewise.
    // Control characters are replaced, as they are at first on a terminal. A writer that sends its
    // own escape sequences clears this, and passes the input's text through base/terminal itself.
    bool hides_controls;
    // The name of an input that is this same file and is still to be read. Writing then fails.
    const char *feeds_input;
    // The file that is being rewritten in place, or NULL. It is replaced only if it is unchanged.
    const struct original *original;
    // All bytes pass through this, unless it is NULL.
    struct compressor *compressor;
};

// Opens a path; NULL or "-" is standard output. Symbolic links are followed, and a name such as
// /dev/stderr or /dev/fd/3 means that descriptor. Call output_close whether or not this succeeds.
bool output_open(struct output *out, const char *path, struct diag *diag);
// Compresses all that is written from here on.
bool output_compress(struct output *out, enum compression kind);

// Writes and empties the buffer. It also fails if memory ran out while the buffer was filled.
bool output_flush(struct output *out);
// Flushes if the buffer has grown large.
static inline bool output_spill(struct output *out) {
    if (out->buf.len < OUTPUT_SPILL_SIZE)
        return true;
    return output_flush(out);
}
// Writes bytes after those in the buffer; large runs are not copied.
bool output_write(struct output *out, struct str bytes);

// Flushes, and moves the temporary file into place. No other thread may be running.
bool output_commit(struct output *out);
// Removes the temporary file, unless it was committed.
void output_close(struct output *out);
