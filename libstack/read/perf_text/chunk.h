// The parallel half of the perf text reader: cuts a chunk of lines into records, with each frame
// line replaced by a number. It keeps no state about samples, so a chunk may start at any line.
#pragma once

#include "base/known_lines.h"
#include "read/perf_text/line.h"

// One line, or a run of PERF_FRAME lines.
struct text_record {
    enum perf_line kind; // This is the kind of its lines.
    uint32_t index;      // This is the index of its first line within the chunk.
    uint32_t count;      // It has so many frames. A header may have one of its own.
    uint32_t header;     // For a header, this is its index in the chunk's `headers`.
    struct str text;     // This is its first line.
};

// A frame that was not recognised, so that its id is still to be set.
struct new_frame {
    struct str text; // This is the frame's part of its line.
    uint32_t index;  // This is the index of that line within the chunk.
};

// One thread's piece of the input, and what it made of it. The zero value is ready.
struct perf_chunk {
    struct buf text;                   // The caller fills this, and the rest borrows from it.
    id_vec newlines;                   // These are the positions at which lines end.
    VEC(struct text_record) records;   // These are in the order of the text.
    VEC(struct sample_header) headers; // These belong to the PERF_HEADER records.
    id_vec frames;                     // This holds the id of each line's frame, or NO_ID.
    VEC(struct new_frame) new_frames;  // The caller is to put the ids of these in `frames`.
    struct str unfinished;             // A last line without its newline is here, and in no record.
};

// Replaces the chunk's records with those of its text. Returns false if memory ran out.
bool perf_chunk_parse(struct perf_chunk *chunk, const struct known_lines *known);

// Adds the record for the line with this index. Returns false if memory ran out.
bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t index);

// Frees what the chunk holds.
void perf_chunk_free(struct perf_chunk *chunk);
