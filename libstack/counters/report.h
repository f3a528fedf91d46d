// A trace's counters as text: those still in metric events, and those converted already.
#pragma once

#include "base/output.h"

// The form of a report.
enum report_kind {
    REPORT_CSV,                     // a row for each sample
    REPORT_SUMMARY,                 // a row for each counter
    REPORT_SUMMARY_WITH_SPARKLINES, // the same, with a small chart in each row
};

// Writes the report. The args of instant events count if their keys start with `prefix`. Fails if
// the input is no trace, or has no counters.
bool counters_report(struct input *in, struct output *out, const char *prefix,
                     enum report_kind kind);
