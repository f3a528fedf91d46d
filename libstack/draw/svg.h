// Draws a flame graph.
#pragma once

#include "base/output.h"
#include "draw/style.h"

bool svg_write(const struct profile *profile, const struct style *style, struct output *out);
