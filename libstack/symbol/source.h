// Inlined calls and source lines, from DWARF. libdw's own look-ups walk a unit each time, and miss
// units that .debug_aranges lacks, so ranges are indexed here, once a unit.
#pragma once

#include <elfutils/libdw.h>

#include "base/str.h"
#include "base/vec.h"

// One function's part in an address. The text lasts as long as the index and its DWARF.
struct source_frame {
    struct str function; // This is the name as it was linked, where that is known.
    struct str file;     // This is the full path, or empty if that is unknown.
    uint64_t line;       // This is the line in that file, or 0 if that is unknown.
};

// The frames at one address, outermost first.
typedef VEC(struct source_frame) source_vec;

// The ranges of addresses in one binary's DWARF.
struct source_index;

// Makes an index of `dwarf`, which must outlive it. Returns NULL if memory ran out.
struct source_index *source_index_new(Dwarf *dwarf);

// Frees an index, which may be NULL.
void source_index_free(struct source_index *index);

// Given `frames` with the function that holds the address, adds the functions that are inlined
// there, outermost first. With `lines`, it also sets the file and line of each. Returns false if
// memory ran out.
bool source_index_expand(struct source_index *index, uint64_t address, bool lines,
                         source_vec *frames);
