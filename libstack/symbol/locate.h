// Finds the files that hold a recorded binary's code and debug information.
#pragma once

#include <time.h>

#include "symbol/elf.h"

struct search_options {
    const char *symfs;    // the root under which paths are looked up; may be NULL
    const char *kallsyms; // may be NULL
    bool debuginfod;
};

// What a recording knows of a binary. Members that it does not know are zero.
struct binary_identity {
    const char *path;
    struct build_id build_id;
    uint64_t device, inode, generation;
    struct timespec recorded; // when the recording ended
    bool foreign_kernel;      // so our vdso, and perhaps our files, are not the recorded ones
};

enum located { LOCATED, LOCATE_MISSING, LOCATE_REBUILT };

enum located locate_binary(const struct search_options *search,
                           const struct binary_identity *identity, struct elf_file *file);
// False if there is no separate debug file.
bool locate_debug_file(const struct search_options *search, const char *path,
                       const struct elf_file *binary, const struct build_id *id,
                       struct elf_file *debug);

// Sets `path` to a file of perf's build-id cache, such as "elf" or "kallsyms".
void locate_in_cache(struct buf *path, const struct build_id *id, const char *name);
