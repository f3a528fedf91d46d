// How much memory the process can hope for, so that a reader can refuse an input in good time.
#pragma once

#include <stddef.h>

// Returns the most bytes that the process could hold, going by its resource limits and the machine.
size_t room_in_memory(void);

// Returns the most bytes that a reader should hold of an unpacked input: 2 GiB, or an eighth of the
// process's resource limit if that is less. The rest is for what is built from them.
size_t room_for_input(void);
