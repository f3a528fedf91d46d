// Names made to fit a narrow box. What tells functions apart is kept the longest.
#pragma once

#include "base/buf.h"

// Appends a name in at most so many columns, cleaned for a terminal. Until it fits, it loses its
// mark, template arguments and package paths, then its parameters, then its qualifiers from the
// left, and at last its end. Returns whether its last part, the method, is whole.
bool label_fit(struct buf *out, struct str name, size_t columns);
