// The layout of a perf.data file: its header, attrs and features lie around the records.
#pragma once

#include "perf/header.h"

struct data_section {
    uint64_t offset;
    uint64_t size; // UINT64_MAX if the records run to the end of the input
};

// Fills the header, and leaves its input at the first record.
bool perf_file_open(struct perf_header *h, struct data_section *data);
