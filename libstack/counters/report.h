// A trace's counters as text: those still in metric events, and those converted already.
#pragma once

#include "base/output.h"

enum report_kind { REPORT_CSV, REPORT_SUMMARY, REPORT_SUMMARY_WITH_SPARKLINES };

bool counters_report(struct input *in, struct output *out, const char *prefix,
                     enum report_kind kind);
