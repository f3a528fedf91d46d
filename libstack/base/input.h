// Buffered bytes from a file or pipe, decompressed and turned into UTF-8 on the way.
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/diag.h"

enum { MAX_LINE = 64 << 20 };

enum compression { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD };

struct input;

// A way to produce bytes: from a descriptor, or by decoding a lower input.
struct input_source {
    // Returns the number of bytes stored, 0 at the end, or -1. `size` is at least 4096.
    ssize_t (*read)(struct input *in, char *into, size_t size);
    void (*close)(struct input *in); // may be NULL
};

struct input {
    const char *name; // for messages
    struct diag *diag;
    enum compression compression;
    bool is_directory; // has no bytes: reading fails, but a reader may look inside
    bool failed;       // a read failed, and said why
    bool ended;        // the source has no more, though the buffer may
    uint64_t line;     // the number of the line last returned by input_line
    bool line_cut;     // that line ended the input without a newline

    struct buf buffer; // bytes from `start` on are not consumed yet
    size_t start;
    bool has_cr; // a carriage return was read, so lines may end in one
    const struct input_source *source;
    struct input *lower; // what a decoder reads from
    void *state;         // the decoder's own
    int fd;
    uint64_t bytes_read, file_size; // of the descriptor; the size is 0 if unknown
};

// "-" is standard input. Call input_close whether or not these succeed.
bool input_open(struct input *in, const char *path, struct diag *diag);
// The same, but takes the bytes as they are.
bool input_open_raw(struct input *in, const char *path, struct diag *diag);
bool input_open_memory(struct input *in, const char *name, struct str bytes, struct diag *diag);
void input_close(struct input *in);

// Puts a decoder on top: what `in` was becomes in->lower.
bool input_push(struct input *in, const struct input_source *decoder, void *state);

// The buffered bytes. Any call that reads may move them.
static inline struct str input_buffered(const struct input *in) {
    return str_from(buf_str(&in->buffer), in->start);
}
static inline void input_consume(struct input *in, size_t count) {
    in->start += count;
}

// Buffers at least one more byte. False at the end and on failure.
bool input_more(struct input *in);
// The buffered bytes: at least `count`, unless the input ends or fails first.
struct str input_peek(struct input *in, size_t count);
// Whether a read would return within the given time.
bool input_ready(const struct input *in, int milliseconds);

// The next line without its LF, CRLF or lone CR. False at the end and on failure.
bool input_line(struct input *in, struct str *line);
// Replaces `lines` with about `size` bytes of whole lines; only the input's last line may lack
// its newline. False at the end and on failure.
bool input_lines(struct input *in, struct buf *lines, size_t size);
