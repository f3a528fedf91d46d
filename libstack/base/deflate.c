#include "base/deflate.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

bool deflate_whole(struct buf *out, struct str bytes) {
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(1);
    out->len = 0;
    if (state && buf_reserve(out, libdeflate_zlib_compress_bound(state, bytes.len)))
        out->len = libdeflate_zlib_compress(state, bytes.ptr, bytes.len, out->ptr, out->cap);
    libdeflate_free_compressor(state);
    return out->len > 0;
}

bool inflate_whole(struct str stream, void *out, size_t size) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool ok = state && libdeflate_zlib_decompress(state, stream.ptr, stream.len, out, size, NULL) ==
                           LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return ok;
}
#else
#include <zlib.h>

bool deflate_whole(struct buf *out, struct str bytes) {
    uLongf size = compressBound(bytes.len);
    out->len = 0;
    if (buf_reserve(out, size) && compress2((Bytef *)out->ptr, &size, (const Bytef *)bytes.ptr,
                                            bytes.len, Z_BEST_SPEED) == Z_OK)
        out->len = size;
    return out->len > 0;
}

bool inflate_whole(struct str stream, void *out, size_t size) {
    uLongf given = size;
    return uncompress(out, &given, (const Bytef *)stream.ptr, stream.len) == Z_OK && given == size;
}
#endif
