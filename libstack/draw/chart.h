// Lays out a flame chart in real time, with a band for each thread.
#pragma once

#include "draw/layout.h"
#include "model/sample_log.h"

// Does as layout_build, for samples that all have times. The profile has their names and unit.
bool chart_build(struct layout *layout, const struct profile *profile, const struct sample_log *log,
                 const struct style *style, struct diag *diag);
