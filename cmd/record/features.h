// Which options suit the recorders and the kernel of this machine.
#pragma once

#include <stdbool.h>

// Returns whether the help of perf record names this option.
bool perf_has_option(const char *option);
// Returns whether perf can put build-ids in map records, which tell a program from one that
// replaces it during the recording.
bool perf_has_build_id_maps(void);
// Returns whether perf takes --no-bpf-event, and would lose no name by it.
bool perf_can_skip_bpf(void);
// Returns whether perf can record stacks only if it is given --user-callchains.
bool perf_needs_user_callchains(void);
// Returns whether the help of heaptrack names this option.
bool heaptrack_has_option(const char *option);
