// Turns stacks leaf first.
#pragma once

#include "reshape/stream.h"

// Reverses every stack of a profile. Fails only for lack of memory.
bool profile_reverse(struct profile *profile);

// Reverses one stack of a stream of events. It needs no context, and never fails.
stack_edit_fn reverse_stack;
