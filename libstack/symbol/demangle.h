// C++ and Rust symbols, as people write them.
#pragma once

#include "base/buf.h"

// Appends the demangled name, without parameters and hashes. False if it was not mangled.
bool demangle(struct buf *out, struct str symbol);
