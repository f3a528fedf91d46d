// The call tree that Visual Studio's profiler exports as CSV. Its columns depend on whether the
// program was sampled or instrumented.
#include "base/time_units.h"
#include "read/reader.h"
#include "read/reports/table.h"

static const struct weight_column weights[] = {
    {"Exclusive Samples", "Inclusive Samples", "samples", "samples", NULL, WHOLE_NUMBER, 0},
    {"Elapsed Exclusive Time", "Elapsed Inclusive Time", "elapsed", "ns", NULL, ANY_NUMBER,
     NS_PER_MS},
    {"Elapsed Exclusive Time %", "Elapsed Inclusive Time %", "time", "percent", "%", SMALL_NUMBER,
     0},
    {"Application Exclusive Time", "Application Inclusive Time", "application", "ns", NULL,
     ANY_NUMBER, NS_PER_MS},
    {"Exclusive Bytes", "Inclusive Bytes", "bytes", "bytes", NULL, WHOLE_NUMBER, 0},
    {"Exclusive Allocations", "Inclusive Allocations", "allocations", "allocations", NULL,
     WHOLE_NUMBER, 0},
    {"Number of Calls", NULL, "calls", "calls", NULL, WHOLE_NUMBER, 0},
};

static const struct table_layout layout = {
    .profiler = "Visual Studio",
    .level = "Level",
    .function = "Function Name",
    .module = "Module Name",
    .file = "Source File",
    .weights = weights,
    .weight_count = COUNT_OF(weights),
    .cure = "export the Call Tree as CSV with English headings, and with the column Exclusive "
            "Samples or Elapsed Exclusive Time %",
};

static bool read_visual_studio(struct input *in, struct collector *collector) {
    return read_table(in, collector, &layout);
}

const struct reader visual_studio_reader = {.read = read_visual_studio};
