// Draws a flame graph.
#pragma once

#include "base/output.h"
#include "draw/style.h"
#include "model/hot_lines.h"

// Writes the whole document, and leaves it to the caller to commit the output. The output's diag
// gets the warnings, and the reason for a failure. `samples` is NULL, or else they all have
// times, and sample_log_sum has made the profile of them alone. `source` is NULL unless source
// lines are to be embedded.
bool svg_write(const struct profile *profile, const struct sample_log *samples,
               const struct hot_lines *source, const struct style *style, struct output *out);
