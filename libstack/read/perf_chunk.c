#include "read/perf_chunk.h"

#include "base/scan.h"

// Addresses in JIT code, or of many processes, need not repeat.
enum { MOST_REMEMBERED_BYTES = 32 << 20 };

// Extends the current run of frames, or starts one.
static inline bool add_frame(struct perf_chunk *chunk, uint32_t id, struct str line,
                             uint32_t number) {
    if ((!chunk->records.len || vec_last(&chunk->records).kind != PERF_FRAME) &&
        !vec_push(&chunk->records, (struct perf_record){PERF_FRAME, number,
                                                        (uint32_t)chunk->frames.len, 0, line, 0}))
        return false;
    vec_last(&chunk->records).count++;
    return id != NO_ID && vec_push(&chunk->frames, id);
}

bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t number) {
    if (!vec_reserve(&chunk->headers, 1))
        return false;
    struct perf_header *header = &chunk->headers.at[chunk->headers.len];
    enum perf_line kind = perf_classify(line, header);
    if (kind == PERF_FRAME)
        return add_frame(chunk, intern_add(&chunk->frame_lines, line), line, number);

    struct perf_record record = {kind, number, (uint32_t)chunk->frames.len,
                                 0,    line,   (uint32_t)chunk->headers.len};
    chunk->headers.len += kind == PERF_HEADER;
    struct str frame = kind == PERF_HEADER        ? header->frame
                       : kind == PERF_LOOSE_FRAME ? str_trim(line)
                                                  : STR("");
    if (frame.len) {
        uint32_t id = intern_add(&chunk->frame_lines, frame);
        if (id == NO_ID || !vec_push(&chunk->frames, id))
            return false;
        record.count = 1;
    }
    return vec_push(&chunk->records, record);
}

bool perf_chunk_parse(struct perf_chunk *chunk) {
    chunk->newlines.len = chunk->records.len = chunk->headers.len = chunk->frames.len = 0;
    chunk->forgot = chunk->frame_lines.arena.total > MOST_REMEMBERED_BYTES;
    if (chunk->forgot)
        intern_free(&chunk->frame_lines);
    struct str text = buf_str(&chunk->text);
    if (!scan_positions(text, '\n', &chunk->newlines))
        return false;
    uint32_t start = 0;
    for (uint32_t i = 0; i < chunk->newlines.len; start = chunk->newlines.at[i++] + 1) {
        struct str line = {text.ptr + start, chunk->newlines.at[i] - start};
        uint32_t id = line.ptr[0] == '\t' ? intern_find(&chunk->frame_lines, line) : NO_ID;
        if (!(id != NO_ID ? add_frame(chunk, id, line, i + 1)
                          : perf_chunk_add_line(chunk, line, i + 1)))
            return false;
    }
    chunk->unfinished = str_from(text, start);
    return true;
}

void perf_chunk_free(struct perf_chunk *chunk) {
    buf_free(&chunk->text);
    vec_free(&chunk->newlines);
    vec_free(&chunk->records);
    vec_free(&chunk->headers);
    vec_free(&chunk->frames);
    intern_free(&chunk->frame_lines);
}
