// Finds and reads the source files that a profile names.
#pragma once

#include "base/diag.h"
#include "base/intern.h"

// Sources whose paths start with `from` now lie under `to`.
struct prefix_map {
    struct str from, to;
};

// Where to look for sources that have moved. Prefixes come before a file's recorded path, and
// directories after it, unless it is relative.
struct source_search {
    VEC(const char *) directories;
    VEC(struct prefix_map) prefixes;
};

// One file. Its text is as it was read, and must not reach a terminal raw.
struct source_file {
    const char *why_missing;  // NULL if it was read; else a static phrase with the cure
    const char *why_doubtful; // NULL, or a static phrase once source_files_check has warned
    struct str path;          // where it was found, or else as it was recorded
    int64_t modified;         // in seconds
    VEC(struct str) lines;    // without their endings; line 1 is at index 0
};

// The files that have been asked for so far.
struct source_files;

// Returns an empty set, or NULL if memory runs out. `search` must outlast it.
struct source_files *source_files_new(const struct source_search *search, struct diag *diag);
// Returns the file with this recorded path, which lasts as long as the set, or NULL if memory runs
// out. Only regular files are opened.
const struct source_file *source_files_get(struct source_files *files, struct str path);
// Warns, once for each file that has been read, if it is newer than a binary that was `built` then
// (0 if unknown), or lacks a line that has weight.
void source_files_check(struct source_files *files, struct str path, uint64_t line, int64_t built);
// Frees the set, which may be NULL.
void source_files_free(struct source_files *files);
