// Prints a tracepoint's raw fields by the format in the recording, as perf script does, so that
// one parser gives both inputs the same field names.
#pragma once

#include "perf/resolve.h"
#include "perf/sample.h"

struct tracepoints;

// The recording's formats. Those that cannot be read are left out.
struct tracepoints *tracepoints_new(struct str tracing_data, struct resolver *resolver);
// Sets the text, which lasts until the next call; to none if the format is missing or does not fit.
bool tracepoints_print(struct tracepoints *t, const struct perf_sample *sample, struct str *text);
void tracepoints_free(struct tracepoints *t);
