// The parallel half of the perf text reader: cuts a chunk of lines into records, with each frame
// line replaced by a number. It keeps no state about samples, so a chunk may start at any line.
#pragma once

#include "read/perf_line.h"

struct text_record {
    enum perf_line kind;
    uint32_t line;         // within the chunk, from 1
    uint32_t first, count; // in the chunk's `frames`: a run of frame lines, or a header's own frame
    struct str text;       // the first line
    uint32_t header;       // in the chunk's `headers`
};

// A thread's state. The zero value is ready.
struct perf_chunk {
    struct buf text;
    id_vec newlines;
    VEC(struct text_record) records;
    VEC(struct sample_header) headers;
    id_vec frames;             // ids in `frame_lines`
    struct str unfinished;     // a last line without its newline, which is in no record
    struct intern frame_lines; // kept from chunk to chunk: programs have few distinct lines
    bool forgot;               // `frame_lines` was emptied before this chunk
};

bool perf_chunk_parse(struct perf_chunk *chunk);
// Adds the record for one more line.
bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t number);
void perf_chunk_free(struct perf_chunk *chunk);
