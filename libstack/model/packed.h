// The profile inside an SVG. stacktools-formats(5) defines it, and viewer/decode.js reads it too.
#pragma once

#include "base/output.h"
#include "model/tree.h"

#define PACKED_OPENING "<metadata id=\"stacktools-profile\" data-version=\""
#define PACKED_CLOSING "</metadata>"
#define PACKED_PART_OPENING "<part>"
#define PACKED_PART_CLOSING "</part>"

enum { PACKED_VERSION = 1 };
enum { PACKED_DIFF = 1 << 0, PACKED_ORDERED = 1 << 1 };

// Writes the element. `tree` is indexed, from the root, and has every row. `colors` is by name.
bool packed_write(const struct tree *tree, const uint32_t *colors, int threads, struct output *out);
