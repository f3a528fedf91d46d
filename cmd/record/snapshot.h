// Writes the user stacks of sleeping threads in perf's own format. stackcollapse then unwinds and
// names them just as it does perf's samples.
#pragma once

#include <sys/types.h>

#include "base/buf.h"

// Appends the start of the file.
void snapshot_start(struct buf *file);
// Appends the mappings of a process's code.
void snapshot_add_process(struct buf *file, pid_t pid);
// Appends a sample of one of its threads, unless that is running or cannot be read.
void snapshot_add_thread(struct buf *file, pid_t pid, pid_t tid, struct str comm);
