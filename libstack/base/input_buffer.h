// Buffered bytes and lines from a source, which may be a decoder on top of another input.
// base/input.h opens one.
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/diag.h"

enum {
    MAX_LINE = 64 << 20,  // Longer lines are refused.
    SMALLEST_READ = 4096, // A source is never asked for fewer bytes.
};

// The ways in which a stream may be compressed.
enum compression { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD };

struct input;

// A way to produce bytes: from a descriptor, or by decoding a lower input.
struct input_source {
    // Stores up to `size` bytes, and returns their number, 0 at the end, or -1 on failure.
    ssize_t (*read)(struct input *in, char *into, size_t size);
    // Releases what the source holds, except `state` itself. It may be NULL.
    void (*close)(struct input *in);
};

// A stream of bytes. Readers may look at the first group of fields; the second is for sources.
struct input {
    const char *name;             // Messages call the input this.
    struct diag *diag;            // Failures are described here.
    enum compression compression; // This is the outermost compression that was undone.
    const char *guessed_format;   // The format's description if detection only guessed it, or NULL.
    bool is_directory;            // It has no bytes: reading fails, but a reader may look inside.
    bool failed;                  // A read failed, and said why.
    bool ended;                   // The source has no more bytes, though the buffer may.
    uint64_t line;                // This is the number of the line that input_line gave last.
    bool line_cut;                // That line ended the input without a newline.

    struct buf buffer;                 // This holds bytes that the source has produced.
    size_t start;                      // Those before this index are consumed.
    bool has_cr;                       // A carriage return was read, so lines may end in one.
    const struct input_source *source; // It is NULL if all bytes were buffered from the start.
    struct input *lower;               // A decoder reads from this input, which is owned.
    void *state;                       // A decoder keeps its own data here, which is owned.
    int fd;                            // This is the descriptor beneath all decoders, or -1.
    uint64_t bytes_read;               // So many bytes have come from the descriptor.
    uint64_t file_size;                // This is its size, or 0 if that is unknown.
};

// Closes an input and all beneath it, and leaves the zero value, which may be closed again.
void input_close(struct input *in);

// Puts a decoder on top: what `in` was becomes in->lower. The state, from malloc or NULL, belongs
// to the input from now on, even if memory runs out.
bool input_push(struct input *in, const struct input_source *decoder, void *state);

// Returns the bytes that are buffered and not consumed. Any call that reads may move them.
static inline struct str input_buffered(const struct input *in) {
    return str_from(buf_str(&in->buffer), in->start);
}

// Drops the first `count` of those bytes.
static inline void input_consume(struct input *in, size_t count) {
    in->start += count;
}

// What came of a read.
enum read_result {
    READ_DATA,   // There is more.
    READ_END,    // The input has ended.
    READ_FAILED, // The diag says why, and `failed` is set.
};

// Buffers at least one more byte.
enum read_result input_more(struct input *in);

// Returns the buffered bytes: at least `count`, unless the input ends or fails first.
struct str input_peek(struct input *in, size_t count);

// Returns whether a read would return within the given time. A time of -1 waits until it would.
bool input_ready(const struct input *in, int milliseconds);

// Gives the next line, without its LF, CRLF or lone CR. It is valid until the next read.
enum read_result input_line(struct input *in, struct str *line);

// Replaces `lines` with about `size` bytes of whole lines; only the last line of the input may lack
// its newline.
enum read_result input_lines(struct input *in, struct buf *lines, size_t size);
