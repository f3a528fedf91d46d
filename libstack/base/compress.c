#include "base/compress.h"

#include <assert.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"

enum {
    STEP = 128 << 10,      // room for one call's output
    GZIP_WINDOW = 15 + 16, // the largest, with the flag that asks for gzip's framing
    GZIP_MEMORY = 8,       // zlib's default level
};

struct compressor {
    const char *name;
    struct diag *diag;
    z_stream gzip;
    ZSTD_CCtx *zstd; // NULL for gzip
    struct buf packed;
};

static bool fail_in_zlib(const struct compressor *c, int status) {
    if (status != Z_MEM_ERROR)
        return diag_fail(c->diag, "%s: cannot compress: zlib says %s", c->name, zError(status));
    memory_note_exhausted();
    return false;
}

static bool fail_in_zstd(const struct compressor *c, size_t status) {
    if (ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation)
        return diag_fail(c->diag, "%s: cannot compress: zstd says %s", c->name,
                         ZSTD_getErrorName(status));
    memory_note_exhausted();
    return false;
}

static bool start(struct compressor *c, enum compression kind) {
    if (kind == COMPRESSION_GZIP) {
        int status = deflateInit2(&c->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                  GZIP_MEMORY, Z_DEFAULT_STRATEGY);
        if (status != Z_OK)
            return fail_in_zlib(c, status);
        return true;
    }
    c->zstd = ZSTD_createCCtx();
    if (!c->zstd) {
        memory_note_exhausted();
        return false;
    }
    size_t status = ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_checksumFlag, 1);
    if (ZSTD_isError(status))
        return fail_in_zstd(c, status);
    return true;
}

struct compressor *compressor_new(enum compression kind, const char *name, struct diag *diag) {
    assert(kind != COMPRESSION_NONE);
    struct compressor *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    c->name = name;
    c->diag = diag;
    if (start(c, kind))
        return c;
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
        int status = deflate(&c->gzip, last ? Z_FINISH : Z_NO_FLUSH);
        if (status == Z_STREAM_ERROR)
            return fail_in_zlib(c, status);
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
            return fail_in_zstd(c, unflushed);
        c->packed.len += to.pos;
    } while (from.pos < from.size || (last && unflushed));
    return true;
}

bool compressor_run(struct compressor *compressor, struct str *bytes, bool last) {
    compressor->packed.len = 0;
    bool ok;
    if (compressor->zstd)
        ok = run_zstd(compressor, *bytes, last);
    else
        ok = run_gzip(compressor, *bytes, last);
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
