// The layout of a perf.data file: its header, attrs and features lie around the records.
#pragma once

#include "perf/header.h"

// A run of bytes in the file.
struct data_section {
    uint64_t offset; // This counts from the start of the file.
    uint64_t size;   // This is UINT64_MAX if the records run to the end of the input.
};

// Fills the header from its input, sets `data` to where the records lie, and leaves the input at
// the first of them. Fails on damage and on what only perf can read, and tells the input's diag.
bool perf_file_open(struct perf_header *h, struct data_section *data);
