#include "base/scan.h"

#include <assert.h>

#include "base/avx2.h"

#ifdef HAVE_AVX2_PATH
#include <immintrin.h>

enum { VECTOR = 32, BLOCK = 2 * VECTOR };

AVX2 static inline __m256i load(const char *bytes) {
    return _mm256_loadu_si256((const void *)bytes);
}

AVX2 static inline uint32_t equal_bytes(__m256i a, __m256i b) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b));
}

// Stores the positions of one block's hits, and returns their end. It stores `usual` at a time,
// needed or not: a branch for each would be mispredicted.
AVX2 ALWAYS_INLINE uint32_t *store_hits(uint32_t *out, uint64_t hits, size_t at, int usual) {
    uint32_t *end = out + __builtin_popcountll(hits);
    do {
#pragma GCC unroll 4
        for (int i = 0; i < usual; i++) {
            *out++ = (uint32_t)(at + _tzcnt_u64(hits));
            hits = _blsr_u64(hits); // clears the lowest bit
        }
    } while (hits);
    return end;
}

// Searches whole blocks from index `at` up to `end`. There must be room for every byte.
AVX2 ALWAYS_INLINE void search_blocks(const char *text, size_t at, size_t end, char byte, int usual,
                                      id_vec *positions) {
    __m256i wanted = _mm256_set1_epi8(byte);
    uint32_t *out = positions->at + positions->len;
    for (; at < end; at += BLOCK) {
        uint64_t first_half = equal_bytes(load(text + at), wanted);
        uint64_t second_half = equal_bytes(load(text + at + VECTOR), wanted);
        out = store_hits(out, first_half | second_half << VECTOR, at, usual);
    }
    positions->len = (size_t)(out - positions->at);
}

// The vector paths return how far they came; the portable code does the rest.
AVX2 static size_t positions_avx2(struct str text, char byte, id_vec *positions) {
    enum { STRETCH = 32 * BLOCK, USUAL_LINES = 2, USUAL_OTHERS = 4 }; // hits in a block
    size_t whole = text.len - text.len % BLOCK;
    size_t at = 0;
    while (at < whole && vec_reserve(positions, STRETCH)) {
        size_t end = MIN(at + STRETCH, whole);
        if (byte == '\n')
            search_blocks(text.ptr, at, end, byte, USUAL_LINES, positions);
        else
            search_blocks(text.ptr, at, end, byte, USUAL_OTHERS, positions);
        at = end;
    }
    return at;
}

AVX2 static size_t common_prefix_avx2(const char *a, const char *b, size_t limit) {
    size_t at = 0;
    for (; at + VECTOR <= limit; at += VECTOR) {
        uint32_t differing = ~equal_bytes(load(a + at), load(b + at));
        if (differing)
            return at + _tzcnt_u32(differing);
    }
    return at;
}
#endif

bool scan_positions(struct str text, char byte, id_vec *positions) {
    assert(text.len <= UINT32_MAX);
    size_t at = 0;
#ifdef HAVE_AVX2_PATH
    if (has_avx2())
        at = positions_avx2(text, byte, positions);
#endif
    for (;;) {
        at += str_index(str_from(text, at), byte);
        if (at >= text.len)
            return true;
        if (!vec_push(positions, (uint32_t)at))
            return false;
        at++;
    }
}

size_t scan_common_prefix(struct str a, struct str b) {
    size_t limit = MIN(a.len, b.len);
    size_t at = 0;
#ifdef HAVE_AVX2_PATH
    if (has_avx2())
        at = common_prefix_avx2(a.ptr, b.ptr, limit);
#endif
    while (at + 8 <= limit && !memcmp(a.ptr + at, b.ptr + at, 8))
        at += 8;
    while (at < limit && a.ptr[at] == b.ptr[at])
        at++;
    return at;
}
