#include "read/perf_text/chunk.h"

#include <assert.h>

#include "base/scan.h"

enum { RECENT_HEADERS = 4 };

// Extends the current run of frames by `count` lines, or starts one.
static bool add_frames(struct perf_chunk *chunk, struct str first_line, uint32_t index,
                       uint32_t count) {
    assert(count > 0);
    if (chunk->records.len && vec_last(&chunk->records).kind == PERF_FRAME) {
        vec_last(&chunk->records).count += count;
        return true;
    }
    struct text_record run = {
        .kind = PERF_FRAME, .index = index, .count = count, .text = first_line};
    return vec_push(&chunk->records, run);
}

// Most headers are one of the last few but for the time.
static bool repeat_header(const struct perf_chunk *chunk, struct str line,
                          struct sample_header *header) {
    for (size_t back = 1; back <= MIN(chunk->headers.len, RECENT_HEADERS); back++)
        if (perf_repeat_header(&chunk->headers.at[chunk->headers.len - back], line, header))
            return true;
    return false;
}

// Returns the part of a line that is a frame, which may be nothing.
static struct str frame_in_line(enum perf_line kind, struct str line,
                                const struct sample_header *header) {
    switch (kind) {
    case PERF_FRAME:
        return line;
    case PERF_HEADER:
        return header->frame;
    case PERF_LOOSE_FRAME:
        return str_trim(line);
    default:
        return STR("");
    }
}

bool perf_chunk_add_line(struct perf_chunk *chunk, struct str line, uint32_t index) {
    struct text_record record = {.kind = PERF_BLANK, .index = index, .text = line};
    // Every call chain ends in an empty line, so that is worth a short cut.
    if (!line.len)
        return vec_push(&chunk->records, record);

    // The header is parsed in place, and kept only if the line turns out to be one.
    if (!vec_reserve(&chunk->headers, 1))
        return false;
    struct sample_header *header = &chunk->headers.at[chunk->headers.len];
    if (repeat_header(chunk, line, header))
        record.kind = PERF_HEADER;
    else
        record.kind = perf_classify(line, header);

    struct str frame = frame_in_line(record.kind, line, header);
    if (frame.len) {
        if (!vec_push(&chunk->new_frames, (struct new_frame){frame, index}))
            return false;
        record.count = 1;
    }
    if (record.kind == PERF_FRAME)
        return add_frames(chunk, line, index, 1);
    if (record.kind == PERF_HEADER) {
        record.header = (uint32_t)chunk->headers.len;
        chunk->headers.len++;
    }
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
    uint32_t *ids = chunk->frames.at;
    uint32_t count = (uint32_t)chunk->newlines.len;
    known_lines_find_all(known, chunk->text.ptr, &chunk->newlines, ids);
    ids[count] = NO_ID; // This ends the last run.

    uint32_t next = 0;
    while (next < count) {
        uint32_t first = next++;
        struct str line = line_at(chunk, first);
        // The search for all lines at once misses a few.
        if (ids[first] == NO_ID && str_starts(line, "\t"))
            ids[first] = known_lines_find(known, line);
        if (ids[first] == NO_ID) {
            if (!perf_chunk_add_line(chunk, line, first))
                return false;
            continue;
        }
        while (ids[next] != NO_ID)
            next++;
        if (!add_frames(chunk, line, first, next - first))
            return false;
    }
    return true;
}

bool perf_chunk_parse(struct perf_chunk *chunk, const struct known_lines *known) {
    chunk->newlines.len = 0;
    chunk->records.len = 0;
    chunk->headers.len = 0;
    chunk->new_frames.len = 0;
    if (!buf_pad(&chunk->text, KNOWN_LINES_PADDING))
        return false;
    struct str text = buf_str(&chunk->text);
    if (!scan_positions(text, '\n', &chunk->newlines))
        return false;
    if (!vec_extend(&chunk->frames, chunk->newlines.len + 1))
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
