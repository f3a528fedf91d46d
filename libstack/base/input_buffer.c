#include "base/input_buffer.h"

#include <assert.h>
#include <poll.h>
#include <stdlib.h>

#include "base/line_ends.h"

enum { READ_SIZE = 128 << 10 };

void input_close(struct input *in) {
    if (in->source && in->source->close)
        in->source->close(in);
    if (in->lower)
        input_close(in->lower);
    free(in->lower);
    free(in->state);
    buf_free(&in->buffer);
    *in = (struct input){0};
}

bool input_push(struct input *in, const struct input_source *decoder, void *state) {
    struct input *lower = malloc(sizeof *lower);
    if (!lower) {
        free(state);
        return false;
    }
    *lower = *in;
    *in = (struct input){.name = lower->name,
                         .diag = lower->diag,
                         .compression = lower->compression,
                         .source = decoder,
                         .lower = lower,
                         .state = state,
                         .fd = lower->fd};
    return true;
}

static bool can_pull(const struct input *in) {
    return !in->ended && !in->failed;
}

// Appends up to `size` bytes from the source.
static bool pull(struct input *in, struct buf *into, size_t size) {
    if (!can_pull(in))
        return false;
    size = MAX(size, SMALLEST_READ);
    if (!buf_reserve(into, size)) {
        in->failed = true;
        return false;
    }
    ssize_t got = in->source->read(in, into->ptr + into->len, size);
    assert(got <= (ssize_t)size);
    in->failed = got < 0;
    in->ended = got == 0;
    if (got <= 0)
        return false;
    if (!in->has_cr)
        in->has_cr = memchr(into->ptr + into->len, '\r', (size_t)got) != NULL;
    into->len += (size_t)got;
    return true;
}

static enum read_result result_of(const struct input *in, bool has_data) {
    if (in->failed)
        return READ_FAILED;
    return has_data ? READ_DATA : READ_END;
}

enum read_result input_more(struct input *in) {
    struct str kept = input_buffered(in);
    if (in->start && kept.len)
        memmove(in->buffer.ptr, kept.ptr, kept.len);
    in->buffer.len = kept.len;
    in->start = 0;
    bool has_data = pull(in, &in->buffer, MAX(READ_SIZE, kept.len / 2));
    return result_of(in, has_data);
}

struct str input_peek(struct input *in, size_t count) {
    while (input_buffered(in).len < count) {
        if (input_more(in) != READ_DATA)
            break;
    }
    return input_buffered(in);
}

bool input_ready(const struct input *in, int milliseconds) {
    if (!can_pull(in) || in->fd < 0)
        return true;
    if (in->lower && input_buffered(in->lower).len)
        return true;
    struct pollfd wait = {.fd = in->fd, .events = POLLIN};
    return poll(&wait, 1, milliseconds) != 0;
}

static enum read_result refuse_long_line(struct input *in) {
    in->failed = true;
    diag_describe(in->diag,
                  "%s: a line is longer than the limit of 64 MiB; check that this is a profile, "
                  "with its newlines",
                  in->name);
    return READ_FAILED;
}

// Turns lone carriage returns into newlines, in the text from index `start` to `end`. An earlier
// call has seen the first `seen` bytes of that, so a very long line is not searched over and over.
static void unify_line_ends(struct buf *buf, size_t start, size_t end, size_t seen, bool complete) {
    size_t unsettled = start + seen - MIN(seen, LINE_END_CONTEXT);
    if (unsettled < end && memchr(buf->ptr + unsettled, '\r', end - unsettled))
        line_ends_unify(buf->ptr + start, end - start, complete);
}

// The length of the first buffered line, or of the whole buffer if that line may go on. No newline
// precedes index `seen`.
static size_t measure_line(struct input *in, size_t seen) {
    struct str text = input_buffered(in);
    size_t length = seen + str_index(str_from(text, seen), '\n');
    if (!in->has_cr)
        return length;
    size_t unsettled = seen - MIN(seen, LINE_END_CONTEXT);
    struct str line = str_from(str_upto(text, length), unsettled);
    if (str_index(line, '\r') == line.len)
        return length;
    unify_line_ends(&in->buffer, in->start, in->start + MIN(length + 1, text.len), seen, in->ended);
    return unsettled + str_index(str_from(text, unsettled), '\n');
}

enum read_result input_line(struct input *in, struct str *line) {
    size_t length = measure_line(in, 0);
    while (length <= MAX_LINE && length == input_buffered(in).len && can_pull(in)) {
        input_more(in);
        length = measure_line(in, length);
    }
    if (length > MAX_LINE)
        return refuse_long_line(in);
    struct str text = input_buffered(in);
    if (!text.len || in->failed)
        return result_of(in, false);
    in->line++;
    in->line_cut = length == text.len;
    input_consume(in, MIN(length + 1, text.len));
    *line = str_upto(text, length);
    str_chop(line, "\r");
    return READ_DATA;
}

// Moves what follows the last newline back to the input. No newline precedes index `from`.
static bool give_back_tail(struct input *in, struct buf *lines, size_t from) {
    if (lines->len <= from)
        return false;
    const char *newline = memrchr(lines->ptr + from, '\n', lines->len - from);
    if (!newline)
        return false;
    size_t whole = (size_t)(newline + 1 - lines->ptr);
    buf_add(&in->buffer, str_from(buf_str(lines), whole));
    lines->len = whole;
    return true;
}

enum read_result input_lines(struct input *in, struct buf *lines, size_t size) {
    buf_set(lines, input_buffered(in));
    in->buffer.len = 0;
    in->start = 0;
    size_t seen = 0;
    for (;;) {
        if (in->has_cr)
            unify_line_ends(lines, 0, lines->len, seen, in->ended);
        if (give_back_tail(in, lines, seen - MIN(seen, LINE_END_CONTEXT)))
            break;
        seen = lines->len;
        if (seen > MAX_LINE + LINE_END_CONTEXT || !can_pull(in))
            break;
        pull(in, lines, size);
    }
    if (lines->len > MAX_LINE && str_index(buf_str(lines), '\n') > MAX_LINE)
        return refuse_long_line(in);
    if (lines->failed || in->buffer.failed)
        in->failed = true;
    return result_of(in, lines->len > 0);
}
