// VTune's top-down report as CSV. A function is indented by one space more than its caller.
#include "base/time_units.h"
#include "read/reader.h"
#include "read/reports/table.h"

// The ":Total" columns are of no use as a check, being percentages or times without saying which.
static const struct weight_column weights[] = {
    {"CPU Time:Self", NULL, "cpu", "ns", "s", ANY_NUMBER, NS_PER_SECOND},
    {"Wait Time:Self", NULL, "wait", "ns", "s", ANY_NUMBER, NS_PER_SECOND},
    {"Clockticks:Self", NULL, "cycles", "cycles", NULL, WHOLE_NUMBER, 0},
    {"Instructions Retired:Self", NULL, "instructions", "instructions", NULL, WHOLE_NUMBER, 0},
};

static const struct table_layout layout = {
    .profiler = "VTune",
    .function = "Function Stack",
    .module = "Module",
    .file = "Source File",
    .root = "Total",
    .weights = weights,
    .weight_count = COUNT_OF(weights),
    .cure = "write the report with vtune -report top-down -format csv -show-as values "
            "-column 'CPU Time:Self,Module'",
};

static bool read_vtune(struct input *in, struct collector *collector) {
    return read_table(in, collector, &layout);
}

const struct reader vtune_reader = {.read = read_vtune};
