// The short rankings under an assembly listing.
#pragma once

#include "annotate/listing.h"
#include "annotate/weighed.h"

// Appends the JIT's IR opcodes by their weight, or nothing if none has any.
bool asm_rank_opcodes(const struct listing *listing, const struct hot_function *function,
                      const struct weighed_code *code);

// Appends the weight of the function's stack traffic, and its busiest slots.
bool asm_rank_slots(const struct listing *listing, const struct hot_function *function,
                    const struct weighed_code *code);
