#include "read/perf_chunk.h"

#include "base/scan.h"

// Addresses in JIT code, or of many processes, need not repeat.
enum { MOST_REMEMBERED_BYTES = 32 << 20 };
enum { RECENT_HEADERS = 4 };

// Extends the current run of frames, or starts one.
static inline bool add_frame(struct perf_chunk *chunk, uint32_t id, struct str line,
                             uint32_t number) {
    if ((!chunk->records.len || vec_last(&chunk->records).kind != PERF_FRAME) &&
        !vec_push(&chunk->records, (struct text_record){PERF_FRAME, number,
                                                        (uint32_t)chunk->frames.len, 0, line, 0}))
        return false;
    vec_last(&chunk->records).count++;
    return id != NO_ID && vec_push(&chunk->frames, id);
}

// Most headers are one of the last few but for the time.
static bool repeat_header(const struct perf_chunk *chunk, struct str line,
                          struct sample_header *header) {
    for (size_t back = 1; back <= MIN(chunk->headers.len, RECENT_HEADERS); back++)
        if (perf_repeat_header(&chunk->headers.at[chunk->headers.len - back], line, header))
            return true;
    return false;
}

bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t number) {
    if (!vec_reserve(&chunk->headers, 1))
        return false;
    struct sample_header *header = &chunk->headers.at[chunk->headers.len];
    enum perf_line kind =
        repeat_header(chunk, line, header) ? PERF_HEADER : perf_classify(line, header);
    if (kind == PERF_FRAME)
        return add_frame(chunk, intern_add(&chunk->frame_lines, line), line, number);

    struct text_record record = {kind, number, (uint32_t)chunk->frames.len,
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

static uint32_t line_start(const struct perf_chunk *chunk, size_t index) {
    return index ? chunk->newlines.at[index - 1] + 1 : 0;
}

// Nearly every line is a frame that has been seen before.
static bool parse_batch(struct perf_chunk *chunk, uint32_t first, size_t count) {
    struct str lines[INTERN_BATCH];
    uint32_t ids[INTERN_BATCH];
    for (uint32_t i = 0, start = line_start(chunk, first); i < count; i++) {
        uint32_t end = chunk->newlines.at[first + i];
        lines[i] = (struct str){chunk->text.ptr + start, end - start};
        start = end + 1;
    }
    intern_find_batch(&chunk->frame_lines, lines, count, ids);
    for (uint32_t i = 0; i < count; i++) {
        bool known = ids[i] != NO_ID && lines[i].ptr[0] == '\t';
        if (!(known ? add_frame(chunk, ids[i], lines[i], first + i + 1)
                    : perf_chunk_add_line(chunk, lines[i], first + i + 1)))
            return false;
    }
    return true;
}

bool perf_chunk_parse(struct perf_chunk *chunk) {
    chunk->newlines.len = chunk->records.len = chunk->headers.len = chunk->frames.len = 0;
    chunk->forgot = chunk->frame_lines.arena.total > MOST_REMEMBERED_BYTES;
    if (chunk->forgot)
        intern_free(&chunk->frame_lines);
    struct str text = buf_str(&chunk->text);
    if (!scan_positions(text, '\n', &chunk->newlines))
        return false;
    for (size_t first = 0; first < chunk->newlines.len; first += INTERN_BATCH)
        if (!parse_batch(chunk, (uint32_t)first, MIN(INTERN_BATCH, chunk->newlines.len - first)))
            return false;
    chunk->unfinished = str_from(text, line_start(chunk, chunk->newlines.len));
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
