// C++ and Rust symbols, as people write them.
#pragma once

#include "base/buf.h"

// Appends the demangled name, without parameters and hashes. Returns false, and appends nothing, if
// the symbol is not a mangled name that we can read. If memory runs out, `out->failed` is set.
bool demangle(struct buf *out, struct str symbol);
