#include "read/perf_text/chunk.h"

#include "base/scan.h"

enum { RECENT_HEADERS = 4 };

// Extends the current run of frames by lines whose ids are set, or starts one.
static bool add_frames(struct perf_chunk *chunk, struct str first_line, uint32_t index,
                       uint32_t count) {
    if (chunk->records.len && vec_last(&chunk->records).kind == PERF_FRAME) {
        vec_last(&chunk->records).count += count;
        return true;
    }
    return vec_push(&chunk->records, (struct text_record){PERF_FRAME, index, count, first_line, 0});
}

// Most headers are one of the last few but for the time.
static bool repeat_header(const struct perf_chunk *chunk, struct str line,
                          struct sample_header *header) {
    for (size_t back = 1; back <= MIN(chunk->headers.len, RECENT_HEADERS); back++)
        if (perf_repeat_header(&chunk->headers.at[chunk->headers.len - back], line, header))
            return true;
    return false;
}

bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t index) {
    if (!vec_reserve(&chunk->headers, 1))
        return false;
    struct sample_header *header = &chunk->headers.at[chunk->headers.len];
    enum perf_line kind =
        repeat_header(chunk, line, header) ? PERF_HEADER : perf_classify(line, header);
    struct str frame = kind == PERF_FRAME         ? line
                       : kind == PERF_HEADER      ? header->frame
                       : kind == PERF_LOOSE_FRAME ? str_trim(line)
                                                  : STR("");
    if (frame.len && !vec_push(&chunk->new_frames, (struct new_frame){frame, index}))
        return false;
    if (kind == PERF_FRAME)
        return add_frames(chunk, line, index, 1);
    struct text_record record = {kind, index, frame.len > 0, line, (uint32_t)chunk->headers.len};
    chunk->headers.len += kind == PERF_HEADER;
    return vec_push(&chunk->records, record);
}

static uint32_t line_start(const struct perf_chunk *chunk, size_t index) {
    return index ? chunk->newlines.at[index - 1] + 1 : 0;
}

static struct str line_at(const struct perf_chunk *chunk, size_t index) {
    return str_span(chunk->text.ptr + line_start(chunk, index),
                    chunk->text.ptr + chunk->newlines.at[index]);
}

// Nearly every line is a frame that has been seen before.
static bool parse_lines(struct perf_chunk *chunk, const struct known_lines *known) {
    uint32_t *ids = chunk->frames.at, count = (uint32_t)chunk->newlines.len;
    known_lines_find_all(known, chunk->text.ptr, &chunk->newlines, ids);
    ids[count] = NO_ID;
    for (uint32_t i = 0, end; i < count; i = end) {
        struct str line = line_at(chunk, i);
        if (ids[i] == NO_ID && str_at(line, 0) == '\t')
            ids[i] = known_lines_find(known, line);
        bool found = ids[i] != NO_ID;
        for (end = i + 1; found && ids[end] != NO_ID;)
            end++;
        if (!(found ? add_frames(chunk, line, i, end - i) : perf_chunk_add_line(chunk, line, i)))
            return false;
    }
    return true;
}

bool perf_chunk_parse(struct perf_chunk *chunk, const struct known_lines *known) {
    chunk->newlines.len = chunk->records.len = chunk->headers.len = chunk->new_frames.len = 0;
    struct str text = buf_str(&chunk->text);
    if (!scan_positions(text, '\n', &chunk->newlines) ||
        !vec_extend(&chunk->frames, chunk->newlines.len + 1))
        return false;
    chunk->unfinished = str_from(text, line_start(chunk, chunk->newlines.len));
    return parse_lines(chunk, known);
}

void perf_chunk_free(struct perf_chunk *chunk) {
    buf_free(&chunk->text);
    vec_free(&chunk->newlines);
    vec_free(&chunk->records);
    vec_free(&chunk->headers);
    vec_free(&chunk->frames);
    vec_free(&chunk->new_frames);
}
