// Prints a tracepoint's raw fields by the format in the recording, as perf script does, so that
// one parser gives both inputs the same field names.
#pragma once

#include "perf/places.h"
#include "perf/sample.h"

// The formats of a recording's tracepoints.
struct tracepoints;

// Parses the formats, and leaves out those that cannot be read. `places` names kernel
// addresses, and must outlive the result. Returns NULL if memory ran out.
struct tracepoints *tracepoints_new(struct str tracing_data, struct places *places,
                                    const char *input_name);

// Sets `text` to a sample's fields, until the next call. It is empty if the format is missing or
// does not fit. A wake-up gains the field `context`, which is task, softirq or hardirq.
// Fails if memory runs out, or the kernel's symbols cannot be loaded.
bool tracepoints_print(struct tracepoints *t, const struct perf_sample *sample,
                       const struct space *kernel, struct str *text);

// Frees the formats, which may be NULL.
void tracepoints_free(struct tracepoints *t);
