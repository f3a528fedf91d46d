// Untrusted text, made fit for a terminal.
#pragma once

#include "base/buf.h"

// In columns. East Asian characters take two.
size_t terminal_width(struct str text);
// The start of a text that fits in so many columns.
struct str terminal_fit(struct str text, size_t columns);
// Appends text, with control characters and invalid UTF-8 as U+FFFD, and with "..." in place of
// its middle if it is wider than `columns`.
void terminal_text(struct buf *out, struct str text, size_t columns);
