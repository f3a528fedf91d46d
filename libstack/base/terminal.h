// Untrusted text, made fit for a terminal.
#pragma once

#include "base/buf.h"

// Returns the columns that a text takes, whatever the locale. East Asian characters and emoji take
// two each, and combining marks none.
size_t terminal_width(struct str text);

// Returns the longest start of a text that fits in so many columns.
struct str terminal_fit(struct str text, size_t columns);
// Appends text, with control characters and invalid UTF-8 as U+FFFD, and with "..." in place of
// its middle if it is wider than `columns`.
void terminal_text(struct buf *out, struct str text, size_t columns);
// The length of the start of a text that cannot drive a terminal: it has no C0, DEL or C1 control
// except tabs and line endings. Stores the size of the control that follows, or 0 at the end.
size_t terminal_harmless_length(struct str text, size_t *control_size);
// Appends text with those controls as U+FFFD, and all other bytes as they are.
void terminal_lines(struct buf *out, struct str text);
