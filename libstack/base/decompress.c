#include "base/decompress.h"

#include <assert.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"

// The largest window, with the flag that asks zlib for gzip's framing.
enum { GZIP_WINDOW = 15 + 16 };

struct decompressor {
    const char *name; // of the format, and of its command
    z_stream gzip;
    ZSTD_DStream *zstd; // NULL for gzip
    bool in_frame;      // the stream may not end here
};

static bool refuse_damage(struct input *in, const char *fault) {
    const struct decompressor *d = in->state;
    return diag_fail(in->diag, "%s: the %s stream is damaged (%s); copy or write the file again",
                     in->name, d->name, fault);
}

static bool gzip_step(struct input *in, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    struct decompressor *d = in->state;
    d->gzip.next_in = from->src;
    d->gzip.avail_in = (uInt)MIN(from->size, UINT32_MAX);
    d->gzip.next_out = to->dst;
    d->gzip.avail_out = (uInt)MIN(to->size, UINT32_MAX);
    int status = inflate(&d->gzip, Z_NO_FLUSH);
    from->pos = (size_t)(d->gzip.next_in - (const Bytef *)from->src);
    to->pos = (size_t)(d->gzip.next_out - (Bytef *)to->dst);
    d->in_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(&d->gzip); // another member may follow
    if (status == Z_OK || status == Z_BUF_ERROR)
        return true;
    if (status == Z_MEM_ERROR) {
        memory_note_exhausted();
        return false;
    }
    return refuse_damage(in, d->gzip.msg ? d->gzip.msg : zError(status));
}

static bool zstd_step(struct input *in, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    struct decompressor *d = in->state;
    size_t status = ZSTD_decompressStream(d->zstd, to, from);
    d->in_frame = status != 0;
    switch (ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error:
        return true;
    case ZSTD_error_memory_allocation:
        memory_note_exhausted();
        return false;
    case ZSTD_error_frameParameter_windowTooLarge:
        return diag_fail(in->diag,
                         "%s: the zstd stream needs a window of more than 128 MiB; unpack it with "
                         "`zstd -dc --long=31`",
                         in->name);
    default:
        return refuse_damage(in, ZSTD_getErrorName(status));
    }
}

// Makes one call of the library.
static bool step(struct input *in, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    const struct decompressor *d = in->state;
    if (d->zstd)
        return zstd_step(in, from, to);
    return gzip_step(in, from, to);
}

static ssize_t read_compressed(struct input *in, char *into, size_t size) {
    struct decompressor *d = in->state;
    ZSTD_outBuffer to = {into, size, 0};
    while (!to.pos) {
        struct str packed = input_peek(in->lower, 1);
        if (in->lower->failed)
            return -1;
        bool at_end = packed.len == 0;
        if (at_end && !d->in_frame)
            return 0;
        ZSTD_inBuffer from = {at_end ? "" : packed.ptr, packed.len, 0};
        if (!step(in, &from, &to))
            return -1;
        input_consume(in->lower, from.pos);
        if (at_end && !to.pos && d->in_frame) {
            diag_describe(in->diag,
                          "%s: the %s stream is cut short; copy the file again, or salvage its "
                          "start with `%s -dc`",
                          in->name, d->name, d->name);
            return -1;
        }
    }
    return (ssize_t)to.pos;
}

static void close_compressed(struct input *in) {
    struct decompressor *d = in->state;
    ZSTD_freeDStream(d->zstd);
    inflateEnd(&d->gzip);
}

static bool start_gzip(struct input *in, struct decompressor *d) {
    d->name = "gzip";
    int status = inflateInit2(&d->gzip, GZIP_WINDOW);
    if (status == Z_OK)
        return true;
    if (status != Z_MEM_ERROR)
        return diag_fail(in->diag, "%s: cannot decompress: zlib says %s", in->name, zError(status));
    memory_note_exhausted();
    return false;
}

static bool start_zstd(struct decompressor *d) {
    d->name = "zstd";
    d->zstd = ZSTD_createDStream();
    if (!d->zstd)
        memory_note_exhausted();
    return d->zstd != NULL;
}

bool decompress_input(struct input *in, enum compression kind) {
    static const struct input_source source = {read_compressed, close_compressed};
    assert(kind != COMPRESSION_NONE);
    struct decompressor *d = calloc(1, sizeof *d);
    if (!d || !input_push(in, &source, d))
        return false;
    if (in->compression == COMPRESSION_NONE)
        in->compression = kind;
    if (kind == COMPRESSION_GZIP)
        return start_gzip(in, d);
    return start_zstd(d);
}

// A zstd stream may start with a frame of other data, which has one of sixteen magic numbers.
static bool is_skippable_frame(struct str head) {
    return (str_at(head, 0) & 0xf0) == 0x50 && str_starts(str_from(head, 1), "\x2a\x4d\x18");
}

enum compression compression_of(struct str head) {
    if (str_starts(head, "\x1f\x8b"))
        return COMPRESSION_GZIP;
    if (str_starts(head, "\x28\xb5\x2f\xfd") || is_skippable_frame(head))
        return COMPRESSION_ZSTD;
    return COMPRESSION_NONE;
}
