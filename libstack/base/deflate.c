#include "base/deflate.h"

#include <assert.h>

#include "base/memory.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

enum { FASTEST_LEVEL = 1 };

bool deflate_whole(struct buf *out, struct str bytes) {
    out->len = 0;
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!state) {
        memory_note_exhausted();
        return false;
    }
    bool has_room = buf_reserve(out, libdeflate_zlib_compress_bound(state, bytes.len));
    if (has_room) {
        out->len = libdeflate_zlib_compress(state, bytes.ptr, bytes.len, out->ptr, out->cap);
        assert(out->len > 0);
    }
    libdeflate_free_compressor(state);
    return has_room;
}

bool inflate_whole(struct str stream, void *out, size_t size) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state) {
        memory_note_exhausted();
        return false;
    }
    enum libdeflate_result result =
        libdeflate_zlib_decompress(state, stream.ptr, stream.len, out, size, NULL);
    libdeflate_free_decompressor(state);
    return result == LIBDEFLATE_SUCCESS;
}
#else
#include <zlib.h>

bool deflate_whole(struct buf *out, struct str bytes) {
    out->len = 0;
    uLongf size = compressBound(bytes.len);
    if (!buf_reserve(out, size))
        return false;
    int status =
        compress2((Bytef *)out->ptr, &size, (const Bytef *)bytes.ptr, bytes.len, Z_BEST_SPEED);
    if (status == Z_MEM_ERROR) {
        memory_note_exhausted();
        return false;
    }
    assert(status == Z_OK);
    out->len = size;
    return true;
}

bool inflate_whole(struct str stream, void *out, size_t size) {
    uLongf given = size;
    int status = uncompress(out, &given, (const Bytef *)stream.ptr, stream.len);
    if (status == Z_MEM_ERROR)
        memory_note_exhausted();
    return status == Z_OK && given == size;
}
#endif
