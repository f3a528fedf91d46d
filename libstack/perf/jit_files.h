// Decides which jitdump and perf map belong to a process. That takes care in a container: its files
// are under another root, and are named by a pid that the recording lacks and others may share.
#pragma once

#include "perf/jit.h"

// Sets a new process's `inner_pid` and `is_live_container`. `space` is its own, or a child's.
void jit_identify(struct jit_process *process, const struct space *space);

// These set `path` to a process's jitdump or perf map, and return false if it has none.
bool jit_locate_dump(const struct jit *jit, const struct jit_process *process, struct buf *path);
bool jit_locate_map(const struct jit *jit, const struct jit_process *process, struct buf *path);

// Notes that a process takes names from a file, so that a second taker can be reported.
bool jit_claim_file(struct jit *jit, const struct jit_process *process, const char *path);

// For a process without files, looks an address up in all the perf maps that --jit-dir and --symfs
// offer. Sets `*code` only if exactly one of them knows it.
bool jit_guess_code(struct jit *jit, struct jit_process *process, uint64_t address,
                    const struct jit_code **code);

// Warns of every file whose owner was guessed or is in doubt.
void jit_report_owners(const struct jit *jit, const char *input_name);

// Frees the claims, and the maps that were read for guessing.
void jit_owners_free(struct jit_owners *owners);
