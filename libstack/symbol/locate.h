// Finds the files that hold a recorded binary's code and debug information.
#pragma once

#include <time.h>

#include "symbol/elf.h"

// Where the user wants us to look for symbols.
struct search_options {
    const char *symfs;    // Paths are looked up under this directory, unless it is NULL.
    const char *kallsyms; // This file has the kernel's symbols, unless it is NULL.
    bool debuginfod;      // What is missing may be fetched over the network.
};

// What a recording knows of a binary. Members that it does not know are zero.
struct binary_identity {
    const char *path;         // The binary was mapped from this path.
    struct build_id build_id; // If this is known, it alone decides which file is right.
    uint64_t device;          // The file was on this device.
    uint64_t inode;           // It had this inode number.
    uint64_t generation;      // This tells apart files that had that number in turn.
    struct timespec recorded; // The recording ended at this time.
    bool foreign_kernel;      // Another kernel ran it, so our vdso is not the recorded one.
    int32_t pid;              // This process mapped it,
    uint64_t address;         // at this address.
    uint64_t mounts;          // That pid now runs in this mount namespace, which is not ours.
};

// The result of the search for a binary.
enum located {
    LOCATED,        // The recorded build was found.
    LOCATE_MISSING, // There is no ELF file at its path, and no copy elsewhere.
    LOCATE_REBUILT, // Another build is at its path, and there is no copy elsewhere.
};

// Looks for the recorded build in its running container, at its own path, in perf's cache, and
// through debuginfod. `file` is open, and the caller's to close, only if the result is LOCATED.
enum located locate_binary(const struct search_options *search,
                           const struct binary_identity *identity, struct elf_file *file);

// Returns whether `file`, as locate_binary found it, may be the host's namesake of a container's
// binary. Its build-id proves nothing then: perf too reads the host's file once a container is
// gone.
bool locate_is_doubtful(const struct search_options *search, const struct binary_identity *identity,
                        const struct elf_file *file);

// Is like locate_debug_file, but looks in the running container that the binary is from, if any.
bool locate_debug_file_in_container(const struct binary_identity *identity,
                                    const struct elf_file *binary, struct elf_file *debug);

// Opens the separate debug file of `binary`, which was recorded at `path` and has the build-id
// `id`. Returns false if there is none, which is no failure.
bool locate_debug_file(const struct search_options *search, const char *path,
                       const struct elf_file *binary, const struct build_id *id,
                       struct elf_file *debug);

// Sets `path` to a file of perf's build-id cache, such as "elf" or "kallsyms".
void locate_in_cache(struct buf *path, const struct build_id *id, const char *name);
