// The recorded machine at one moment: its threads' names and its processes' code.
#pragma once

#include "base/map.h"
#include "perf/header.h"
#include "symbol/binary.h"

struct mapping {
    uint64_t start, end;
    uint64_t offset; // of `start` in the file
    uint64_t time;   // when it was made; 0 if before the recording
    const char *name;
    enum { MAPPED_FILE, MAPPED_ANONYMOUS, MAPPED_KERNEL, MAPPED_MODULE, MAPPED_KERNEL_SYMBOL } kind;
    struct binary *binary; // of a file
    bool is_stale;         // from before an exec
};

// The jitdump of an ancestor, which names the code that a fork brought along.
struct inherited_dump {
    const char *path; // may be NULL
    int32_t pid;
    uint64_t forked;
};

struct process {
    int32_t pid;
    VEC(struct mapping) mappings; // sorted and apart
    const char *jit_dump;         // its path; may be NULL
    struct inherited_dump inherited;
    bool has_stale;
    uint32_t version; // changes with them, and is no other process's
};

struct thread {
    struct process *process;
    char comm[24];
};

// The zero value, with the first three members set, is empty.
struct machine {
    struct perf_header *header;
    struct binary_set binaries;
    struct timespec recorded;

    struct map threads, processes;
    struct process kernel;
    struct intern names;
    uint32_t versions;
    bool has_jit; // some process has mapped anonymous code or a jitdump
    enum { KERNEL_UNCHECKED, KERNEL_OURS, KERNEL_FOREIGN } whose_kernel;
};

// Applies a map, comm, fork or kernel symbol record, and ignores others. Clears `sound` for damage.
bool machine_apply(struct machine *m, const struct perf_record *record, bool *sound);
// Makes the thread if it is new.
struct thread *machine_thread(struct machine *m, int32_t pid, int32_t tid);
// The rest of an exec still runs under the old program's frames, so its code is forgotten only
// when the process is next seen in user mode.
void machine_finish_exec(struct machine *m, struct process *process);
// NULL if nothing is mapped there.
const struct mapping *process_find(const struct process *process, uint64_t address);
void machine_free(struct machine *m);
