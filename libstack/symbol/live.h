// What /proc says of a recorded process that still runs, perhaps in a container. A process that has
// ended, or that we may not inspect, is no failure: nothing is known of it.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// The directory through which we see the files of a process.
struct live_root {
    char path[sizeof "/proc/-2147483648/root"];
};

// Returns that directory for a pid.
struct live_root live_root_of(int32_t pid);

// Returns the number of a process's mount namespace, or 0 if that is ours or unknown.
uint64_t live_other_mounts(int32_t pid);

// Returns the pid by which a process knows itself, or 0 if that is unknown.
int32_t live_inner_pid(int32_t pid);

// Returns whether a process has a mapping of this name at an address.
bool live_has_mapping(int32_t pid, uint64_t address, const char *name);

// Returns whether a process was already running at a time of day.
bool live_started_by(int32_t pid, struct timespec time);
