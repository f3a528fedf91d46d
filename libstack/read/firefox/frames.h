// Describes the rows of a Firefox profile's frame table to the collector.
#pragma once

#include "read/firefox/libraries.h"

// The JSON of the tables that describe stacks. A thread has them, or all threads share them.
struct firefox_parts {
    struct str strings;   // stringArray, or a raw profile's stringTable
    struct str stacks;    // stackTable
    struct str frames;    // frameTable
    struct str functions; // funcTable, which a raw profile lacks
    struct str resources; // resourceTable
    struct str sources;   // the table of source files, in newer profiles
};

// A frame table, with all that it refers to. Set the first three fields, and leave the rest zero.
struct firefox_frames {
    struct firefox_symbols *symbols;     // for addresses
    library_vec *libraries;              // borrowed; sorted if the profile is raw
    const struct firefox_frames *shared; // has the strings and sources that this table lacks
    value_vec strings;                   // JSON strings
    struct firefox_table frames;         // the frames
    struct firefox_table functions;      // their functions
    struct firefox_table resources;      // the functions' libraries
    struct firefox_table sources;        // the functions' files
    struct buf name;                     // the latest function, unescaped
    struct buf file;                     // the latest source file
    struct buf object;                   // the latest library's path
};

// Loads the tables. Returns false if memory runs out.
bool firefox_frames_load(struct firefox_frames *f, const struct firefox_parts *parts);
// Returns whether a row, which may be NO_ID, exists and leads to a name.
bool firefox_frame_is_sound(const struct firefox_frames *f, uint32_t row);
// Appends the ids of the frames of a sound row. `is_return` says that its address follows a call.
bool firefox_frame_push(struct firefox_frames *f, uint32_t row, bool is_return, id_vec *ids);
// Frees the tables.
void firefox_frames_free(struct firefox_frames *f);
