// Vector searches that libc lacks. The widest instructions are chosen at run time.
#pragma once

#include "base/str.h"
#include "base/vec.h"

// Appends the index of every `byte` in `text`, which is shorter than 4 GiB. Returns false if memory
// runs out.
bool scan_positions(struct str text, char byte, id_vec *positions);

// Returns the number of leading bytes that two strings share.
size_t scan_common_prefix(struct str a, struct str b);
