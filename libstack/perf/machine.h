// The recorded machine as the records go by: its threads' names and its processes' code.
#pragma once

#include "base/map.h"
#include "perf/header.h"
#include "perf/space.h"

enum {
    COMM_SIZE = 24, // holds the kernel's 15 bytes, or ":" and a tid
    // Samples can follow a thread's exit record, so a thread is kept until so many more have
    // exited. With --off-cpu all are kept, for the summaries that close the recording.
    EXITS_REMEMBERED = 4096,
};

struct process {
    int32_t pid;
    struct space *space; // its code now, which it holds
    bool knows_mounts;   // `mounts` has been looked up for its present program
    uint64_t mounts;     // its mount namespace, if it still runs in another than ours; else 0
    size_t thread_count; // of the threads that point to it
};

struct thread {
    struct process *process;
    char comm[COMM_SIZE]; // its name, which ends in NUL
    uint64_t exit_number; // how many threads had exited once it had; 0 while it lives
    struct map readings;  // the last uint64_t value of each of its own counters, by the id
};

struct machine {
    struct perf_header *header; // gives build-ids, and takes the kernel's address
    struct timespec recorded;   // when the recording ended; zero if that is not known
    struct binary_set binaries; // every file that has been mapped

    struct map threads;               // by tid
    struct map processes;             // by pid
    struct space *kernel;             // the kernel's code now, which the machine holds
    struct mapping_pool pool;         // for all snapshots
    struct intern names;              // of mappings and jitdumps
    uint32_t spaces_numbered;         // the number of the latest snapshot
    int32_t exited[EXITS_REMEMBERED]; // a ring of the tids that exited last
    uint64_t exit_count;              // of all exits so far
    bool has_jit;                     // some process has mapped anonymous code or a jitdump

    // Whether the recording is from another kernel than the running one. It is looked up once.
    enum { KERNEL_UNCHECKED, KERNEL_OURS, KERNEL_FOREIGN } whose_kernel;
};

// Makes a machine with nothing on it. Call machine_free whether or not this succeeds.
bool machine_init(struct machine *m, struct perf_header *header,
                  const struct search_options *search, struct timespec recorded);
// Frees the machine. All other holds on its snapshots must have been given up.
void machine_free(struct machine *m);

// Returns a thread, which is made if it is new, or NULL if memory runs out.
struct thread *machine_thread(struct machine *m, int32_t pid, int32_t tid);
// Returns a process, which is made if it is new, or NULL if memory runs out.
struct process *machine_process(struct machine *m, int32_t pid);
// Prepares a change to a process's or the kernel's code: `*space` becomes a snapshot that nobody
// else holds, under a new number.
bool machine_renew_space(struct machine *m, struct space **space);

// Follows a fork. `inherits` is false for one that perf made up to describe a running process.
bool machine_fork(struct machine *m, const struct thread *parent, struct thread *child,
                  bool inherits, uint64_t time);
// Follows the start of an exec.
bool machine_start_exec(struct machine *m, struct process *process);
// Forgets the code from before an exec. Call it whenever the process is seen in user mode.
bool machine_finish_exec(struct machine *m, struct process *process);
// Follows an exec by a thread other than the leader, which goes on under the exited leader's tid.
void machine_replace_leader(struct machine *m, struct thread *leader);
// Follows a thread's exit.
void machine_exit(struct machine *m, int32_t tid);
