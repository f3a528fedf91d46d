#include "base/compress.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP = 128 << 10, GZIP_WINDOW = 15 + 16, GZIP_MEMORY = 8 };

struct compressor {
    z_stream gzip;
    ZSTD_CCtx *zstd; // NULL for gzip
    struct buf packed;
};

struct compressor *compressor_new(enum compression kind) {
    struct compressor *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    if (kind == COMPRESSION_ZSTD) {
        c->zstd = ZSTD_createCCtx();
        if (c->zstd && !ZSTD_isError(ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_checksumFlag, 1)))
            return c;
    } else if (deflateInit2(&c->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                            Z_DEFAULT_STRATEGY) == Z_OK) {
        return c;
    }
    compressor_free(c);
    return NULL;
}

static bool run_gzip(struct compressor *c, struct str bytes, bool last) {
    c->gzip.next_in = (const Bytef *)bytes.ptr;
    c->gzip.avail_in = (uInt)bytes.len;
    do {
        if (!buf_reserve(&c->packed, STEP))
            return false;
        c->gzip.next_out = (Bytef *)c->packed.ptr + c->packed.len;
        c->gzip.avail_out = STEP;
        if (deflate(&c->gzip, last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
            return false;
        c->packed.len += STEP - c->gzip.avail_out;
    } while (!c->gzip.avail_out);
    return true;
}

static bool run_zstd(struct compressor *c, struct str bytes, bool last) {
    ZSTD_inBuffer from = {bytes.ptr, bytes.len, 0};
    size_t unflushed;
    do {
        if (!buf_reserve(&c->packed, STEP))
            return false;
        ZSTD_outBuffer to = {c->packed.ptr + c->packed.len, STEP, 0};
        unflushed = ZSTD_compressStream2(c->zstd, &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(unflushed))
            return false;
        c->packed.len += to.pos;
    } while (from.pos < from.size || (last && unflushed));
    return true;
}

bool compressor_run(struct compressor *compressor, struct str *bytes, bool last) {
    compressor->packed.len = 0;
    bool ok = (compressor->zstd ? run_zstd : run_gzip)(compressor, *bytes, last);
    *bytes = buf_str(&compressor->packed);
    return ok;
}

void compressor_free(struct compressor *compressor) {
    if (!compressor)
        return;
    deflateEnd(&compressor->gzip);
    ZSTD_freeCCtx(compressor->zstd);
    buf_free(&compressor->packed);
    free(compressor);
}
