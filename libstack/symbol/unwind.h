// Steps from a frame to its caller, through a copy of the top of the stack.
#pragma once

#include "symbol/binary.h"
#include "symbol/unwinding.h"

// Looks up how to unwind from an address of an opened binary. Returns a number for that rule,
// which is valid for as long as the binary is, or NO_ID if memory ran out.
uint32_t unwind_rule(struct binary *binary, const struct arch *arch, uint64_t address);

// Tells whether a rule's address is in the trampoline that signal handlers return to.
bool unwind_is_signal_frame(const struct binary *binary, uint32_t rule);

// Moves `u` to the caller, by the rule for its pc. If `binary` is NULL, or has no CFI there, it
// follows the frame pointer. Returns false if no caller can be found, which is no failure.
bool unwind_step(struct unwinding *u, struct binary *binary, uint32_t rule);
