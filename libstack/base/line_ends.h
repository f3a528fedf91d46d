// Lone carriage returns as line endings, in any mixture with LF and CRLF.
#pragma once

#include "base/str.h"

// What a carriage return means depends on at most this many bytes on either side of it.
enum { LINE_END_CONTEXT = 64 << 10 };

// Overwrites with a newline each lone carriage return that ends a line. One inside a quoted value
// of an event, or inside a process name that perf printed, is text, and stays.
//
// The text must start at the start of a line. Unless it is `complete`, carriage returns that more
// text could reinterpret are left for a later call, so the result never depends on how the bytes
// arrived.
void line_ends_unify(char *text, size_t length, bool complete);
