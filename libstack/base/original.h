// A file that is rewritten in place, and must not be replaced if anyone else is changing it.
#pragma once

#include <sys/stat.h>

#include "base/diag.h"

// The file as it was before its first byte was read.
struct original {
    // The name for messages.
    const char *name;
    // Where failures are described.
    struct diag *diag;
    // A read-only descriptor of the file, or -1.
    int fd;
    // Its identity, size and times.
    struct stat status;
};

// Notes the state of a regular file, and fails if it is open for writing. Call this before reading
// the file, and call original_close whether or not it succeeds.
bool original_open(struct original *original, const char *path, struct diag *diag);

// Moves `temporary` to `target`, unless the file there is no longer the original as it was, or is
// open for writing. Empties the string `temporary` unless that file is the caller's to remove.
// Signals must be blocked, because for a moment the only copy has the temporary name.
bool original_replace(const struct original *original, char *temporary, const char *target);

// Lets go of the file.
void original_close(struct original *original);
