// One step by libdw's own unwinder, which evaluates any DWARF expression.
#pragma once

#include "symbol/unwind.h"

struct libdw_unwinder;

// `address` is the pc within the binary. The unwinder is made on first use.
bool libdw_step(struct libdw_unwinder **unwinder, const struct binary *binary, uint64_t address,
                struct unwinding *u);
void libdw_unwinder_free(struct libdw_unwinder *unwinder);
