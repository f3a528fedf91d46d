// Draws a flame graph.
#pragma once

#include "base/output.h"
#include "draw/style.h"

// Writes the whole document, and leaves it to the caller to commit the output. The output's diag
// gets the warnings, and the reason for a failure.
bool svg_write(const struct profile *profile, const struct style *style, struct output *out);
