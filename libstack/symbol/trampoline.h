// CPython's perf trampolines. Under `-X perf` or `-X perf_jit`, the interpreter runs each Python
// function through its own copy of a few instructions, so that the function has an address to be
// named by. A perf map has no CFI for them, and the older ones keep no frame pointer.
#pragma once

#include "symbol/cfi.h"
#include "symbol/jit_code.h"
#include "symbol/unwinding.h"

// Sets `rule` to the way out of `code`, in which the pc of `u` lies. Returns false unless the code
// has the name and the size of a known trampoline, and a thread can be at that pc in it.
bool trampoline_rule(const struct jit_code *code, const struct unwinding *u, struct cfi_rule *rule);
