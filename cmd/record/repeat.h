// Several recordings of one request, as a folder of runs for stackdiff.
#pragma once

#include "common/tool.h"
#include "record/request.h"

// Records request->runs times into the folder run->output_path, which must be new or empty. Only
// whole runs are kept, and the first that is not ends the work. Otherwise this is like record_once,
// but it opens run->out itself.
bool repeat_record(struct run *run, const struct request *request, int *fatal_signal);

// Appends a shell script that does the same, for --dry-run.
void repeat_print(const struct request *request, const char *folder, struct buf *script);
