// Steps from a frame to its caller, through a copy of the top of the stack.
#pragma once

#include "symbol/binary.h"
#include "symbol/unwinding.h"

// Prepares an opened binary for unwind_eh_frame_rule.
void unwind_open(struct binary *binary);

// Returns what the binary's .eh_frame says about an address. It uses neither symbols nor DWARF.
struct cfi_rule unwind_eh_frame_rule(struct binary *binary, const struct arch *arch,
                                     uint64_t address);

// Returns what its .debug_frame says, which means opening its DWARF.
struct cfi_rule unwind_debug_frame_rule(struct binary *binary, const struct arch *arch,
                                        uint64_t address);

// Tells whether the frame from which unwind_step has just failed is a thread's first.
bool unwind_is_at_root(const struct unwinding *u, const struct cfi_rule *rule);

// Moves `u` to the caller, by the rule for its pc. Where there is no CFI it follows the frame
// pointer. `binary` is needed only for an unusual rule. Returns false if no caller can be found,
// which is no failure.
bool unwind_step(struct unwinding *u, struct binary *binary, const struct cfi_rule *rule);
