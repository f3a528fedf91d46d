// The one normaliser of function names, shared by all readers.
#pragma once

#include "base/buf.h"

// Appends a symbol as a frame shows it: demangled, without argument lists and quotes.
void symbol_tidy(struct buf *out, struct str symbol);

// Tells whether a symbol is V8's name for a compiled regular expression, in which every character
// counts. symbol_tidy leaves these as they are.
bool symbol_is_regexp(struct str symbol);

// Drops the L from a JVM class descriptor, as in Ljava/util/List;.add.
struct str symbol_tidy_java(struct str symbol);

// Drops a trailing "+0x1f" or "+31".
struct str symbol_without_offset(struct str symbol);
