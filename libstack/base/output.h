// Buffered bytes to standard output, or to a file that is replaced only when all went well.
#pragma once

#include "base/input.h"

struct output {
    struct buf buf; // writers append here, and call output_spill now and then
    struct diag *diag;
    const char *name; // for messages
    int fd;
    bool failed;
    bool pipe_closed;         // the failure was that nobody reads any more
    char *target, *temporary; // both NULL when writing directly
    bool durable; // reach the disk before the rename, as when the target is the only copy
    struct compressor *compressor;
};

// NULL or "-" is standard output. Call output_close whether or not this succeeds.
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

// Flushes, and moves the temporary file into place.
bool output_commit(struct output *out);
// Removes the temporary file, unless it was committed.
void output_close(struct output *out);
