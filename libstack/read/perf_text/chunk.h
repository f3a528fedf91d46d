// The parallel half of the perf text reader: cuts a chunk of lines into records, with each frame
// line replaced by a number. It keeps no state about samples, so a chunk may start at any line.
#pragma once

#include "base/known_lines.h"
#include "read/perf_text/line.h"

struct text_record {
    enum perf_line kind;
    uint32_t index;  // of its first line within the chunk
    uint32_t count;  // of frames: a run of lines, or a header's own frame
    struct str text; // the first line
    uint32_t header; // in the chunk's `headers`
};

// A frame whose id is still to be set.
struct new_frame {
    struct str text;
    uint32_t index;
};

// A thread's state. The zero value is ready.
struct perf_chunk {
    struct buf text;
    id_vec newlines;
    VEC(struct text_record) records;
    VEC(struct sample_header) headers;
    id_vec frames; // by line: the id of its frame
    VEC(struct new_frame) new_frames;
    struct str unfinished; // a last line without its newline, which is in no record
};

bool perf_chunk_parse(struct perf_chunk *chunk, const struct known_lines *known);
// Adds the record for one more line.
bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t index);
void perf_chunk_free(struct perf_chunk *chunk);
