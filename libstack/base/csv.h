// Comma-separated values that are safe to open in a spreadsheet.
#pragma once

#include "base/buf.h"

// Appends one cell of text, quoted if need be. Text that a spreadsheet would run as a formula gets
// an apostrophe in front, so a negative number must not be written this way.
void csv_text(struct buf *out, struct str text);
