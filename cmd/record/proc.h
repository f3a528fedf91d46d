// What /proc says of running processes. Any of them may end at any time.
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/vec.h"

// Ids of processes or threads.
typedef VEC(pid_t) pid_vec;

// Returns whether a list has this id.
bool pids_have(const pid_vec *pids, pid_t pid);
// Appends an id, unless the list has it. Returns false if memory runs out.
bool pids_add(pid_vec *pids, pid_t pid);

// Replaces `text` with the file /proc/ID/NAME, and returns it. It is empty if it cannot be read.
struct str proc_read(pid_t id, const char *name, struct buf *text);
// Returns the letter of a thread's state, such as R or S, or NUL if it has gone.
char proc_state(pid_t id);
// Returns a process's parent, or 0 if it has gone.
pid_t proc_parent(pid_t pid);
// Returns whether a process's file in /proc holds this text.
bool proc_mentions(pid_t pid, const char *name, const char *text);
// Appends the threads of a process. Returns false if memory runs out.
bool proc_add_threads(pid_t pid, pid_vec *threads);
// Appends the living descendants of the listed processes, but for this process and its own.
// Returns false if memory runs out.
bool proc_add_descendants(pid_vec *pids);
