// The records that change the machine: maps, names, forks, exits and kernel symbols.
#pragma once

#include "perf/machine.h"

enum record_outcome {
    RECORD_APPLIED, // or it is of a kind that changes nothing
    RECORD_DAMAGED, // it is shorter than its fields, and changed nothing
    RECORD_FAILED,  // memory ran out
};

// Applies a record to the machine.
enum record_outcome side_record_apply(struct machine *m, const struct perf_record *record);
