// Inlined calls and source lines, from DWARF. libdw's own look-ups walk a unit each time, and miss
// units that .debug_aranges lacks, so ranges are indexed here, once a unit.
#pragma once

#include <elfutils/libdw.h>

#include "base/str.h"
#include "base/vec.h"

// One function's part in an address. The text lasts while the DWARF is open.
struct source_frame {
    struct str function; // as linked, where that is known
    struct str file;     // empty if unknown
    uint64_t line;
};

typedef VEC(struct source_frame) source_vec;

struct source_index;

// Takes a Dwarf that it does not own.
struct source_index *source_index_new(Dwarf *dwarf);
void source_index_free(struct source_index *index);

// Given `frames` with the function that holds the address, adds those inlined there, outermost
// first, and with `lines`, where each stands.
bool source_index_expand(struct source_index *index, uint64_t address, bool lines,
                         source_vec *frames);
