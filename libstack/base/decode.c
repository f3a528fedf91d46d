#include "base/decode.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { MOST_COMPRESSION_LAYERS = 3, GZIP_WINDOW = 15 + 16, REPLACEMENT = 0xfffd };

struct decompressor {
    z_stream gzip;
    ZSTD_DStream *zstd; // NULL for gzip
    bool in_frame;      // the stream may not end here
};

// One call of the library. Returns what is wrong, or NULL.
static const char *gzip_step(struct decompressor *d, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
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
        return NULL;
    return d->gzip.msg ? d->gzip.msg : zError(status);
}

static const char *zstd_step(struct decompressor *d, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    size_t status = ZSTD_decompressStream(d->zstd, to, from);
    d->in_frame = status != 0;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static ssize_t read_compressed(struct input *in, char *into, size_t size) {
    struct decompressor *d = in->state;
    const char *kind = d->zstd ? "zstd" : "gzip";
    ZSTD_outBuffer to = {into, size, 0};
    while (!to.pos) {
        struct str packed = input_peek(in->lower, 1);
        if (in->lower->failed)
            return -1;
        if (!packed.len && !d->in_frame)
            return 0;
        ZSTD_inBuffer from = {packed.len ? packed.ptr : "", packed.len, 0};
        const char *fault = (d->zstd ? zstd_step : gzip_step)(d, &from, &to);
        input_consume(in->lower, from.pos);
        if (fault) {
            diag_describe(in->diag,
                          "%s: the %s stream is damaged (%s); copy or write the file again",
                          in->name, kind, fault);
            return -1;
        }
        if (!packed.len && !to.pos && d->in_frame) {
            diag_describe(in->diag,
                          "%s: the %s stream is cut short; copy the file again, or salvage its "
                          "start with `%s -dc`",
                          in->name, kind, kind);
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

static bool push_decompressor(struct input *in, enum compression kind) {
    static const struct input_source source = {read_compressed, close_compressed};
    struct decompressor *d = calloc(1, sizeof *d);
    if (!d || !input_push(in, &source, d))
        return false;
    if (!in->compression)
        in->compression = kind;
    if (kind == COMPRESSION_GZIP)
        return inflateInit2(&d->gzip, GZIP_WINDOW) == Z_OK;
    d->zstd = ZSTD_createDStream();
    return d->zstd != NULL;
}

static enum compression sniff_compression(struct str head) {
    if (str_starts(head, "\x1f\x8b"))
        return COMPRESSION_GZIP;
    bool skippable_frame =
        (str_at(head, 0) & 0xf0) == 0x50 && str_starts(str_from(head, 1), "\x2a\x4d\x18");
    return skippable_frame || str_starts(head, "\x28\xb5\x2f\xfd") ? COMPRESSION_ZSTD
                                                                   : COMPRESSION_NONE;
}

static uint32_t utf16_unit(struct str bytes, size_t at, bool big_endian) {
    return (uint32_t)(uint8_t)str_at(bytes, at + big_endian) |
           (uint32_t)(uint8_t)str_at(bytes, at + !big_endian) << 8;
}

// Decodes the character at the start of `bytes`, and returns its size.
static size_t utf16_character(struct str bytes, bool big_endian, uint32_t *code) {
    uint32_t high = utf16_unit(bytes, 0, big_endian), low = utf16_unit(bytes, 2, big_endian);
    if (high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
        *code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
        return 4;
    }
    *code = bytes.len < 2 || high >> 11 == 0xd800 >> 11 ? REPLACEMENT : high;
    return 2;
}

static ssize_t read_utf16(struct input *in, char *into, size_t size, bool big_endian) {
    struct str whole = input_peek(in->lower, 4), rest = whole;
    if (in->lower->failed)
        return -1;
    struct buf out = {.ptr = into, .cap = size}; // never has to grow
    size_t held_back = whole.len < 4 ? 0 : 3;    // may be the start of a surrogate pair
    while (rest.len > held_back && out.len + 5 < size) {
        uint32_t code;
        rest = str_from(rest, utf16_character(rest, big_endian, &code));
        buf_utf8(&out, code);
    }
    input_consume(in->lower, whole.len - rest.len);
    return (ssize_t)out.len;
}

static ssize_t read_utf16_little(struct input *in, char *into, size_t size) {
    return read_utf16(in, into, size, false);
}
static ssize_t read_utf16_big(struct input *in, char *into, size_t size) {
    return read_utf16(in, into, size, true);
}

// Starts with a byte-order mark, or with ASCII text in 16-bit units.
static bool is_utf16(struct str head, bool big_endian) {
    if (utf16_unit(head, 0, big_endian) == 0xfeff)
        return true;
    for (size_t at = 0; at < 8; at += 2) {
        uint32_t unit = utf16_unit(head, at, big_endian);
        if (unit > '~' || (unit < ' ' && !is_blank((char)unit)))
            return false;
    }
    return true;
}

// Text that starts with lone carriage returns gets newlines for all who look at its bytes.
struct cr_lines {
    struct buf lines;
    size_t sent;
};

static ssize_t read_cr_lines(struct input *in, char *into, size_t size) {
    struct cr_lines *state = in->state;
    if (state->sent == state->lines.len) {
        state->sent = 0;
        if (!input_lines(in->lower, &state->lines, size))
            return in->lower->failed ? -1 : 0;
    }
    struct str text = str_upto(str_from(buf_str(&state->lines), state->sent), size);
    memcpy(into, text.ptr, text.len);
    state->sent += text.len;
    return (ssize_t)text.len;
}

static void close_cr_lines(struct input *in) {
    struct cr_lines *state = in->state;
    buf_free(&state->lines);
}

static bool push_cr_lines(struct input *in) {
    static const struct input_source source = {read_cr_lines, close_cr_lines};
    struct cr_lines *state = calloc(1, sizeof *state);
    return state && input_push(in, &source, state);
}

static bool has_cr_lines(struct str head) {
    return str_index(head, '\r') + 1 < head.len && str_index(head, '\n') == head.len &&
           str_index(head, '\0') == head.len;
}

bool decode_as_needed(struct input *in) {
    static const struct input_source little = {read_utf16_little, NULL},
                                     big = {read_utf16_big, NULL};
    for (int layer = 0; layer < MOST_COMPRESSION_LAYERS; layer++) {
        enum compression kind = sniff_compression(input_peek(in, 4));
        if (kind && !push_decompressor(in, kind))
            return false;
    }
    struct str head = input_peek(in, 8);
    bool is_little = is_utf16(head, false);
    if ((is_little || is_utf16(head, true)) && !input_push(in, is_little ? &little : &big, NULL))
        return false;
    if (str_starts(input_peek(in, 3), "\xef\xbb\xbf"))
        input_consume(in, 3);
    if (has_cr_lines(input_buffered(in)) && !push_cr_lines(in))
        return false;
    return !in->failed;
}
