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

// The vector paths return how far they came; the portable code does the rest.
AVX2 static size_t positions_avx2(struct str text, char byte, id_vec *positions) {
    __m256i wanted = _mm256_set1_epi8(byte);
    size_t at = 0;
    for (; at + BLOCK <= text.len; at += BLOCK) {
        if (!vec_reserve(positions, BLOCK))
            break;
        uint64_t first_half = equal_bytes(load(text.ptr + at), wanted);
        uint64_t second_half = equal_bytes(load(text.ptr + at + VECTOR), wanted);
        uint64_t hits = first_half | second_half << VECTOR;
        uint32_t *out = positions->at + positions->len;
        positions->len += (size_t)__builtin_popcountll(hits);
        // Four at a time, needed or not: a branch for each would be mispredicted.
        do {
            for (int i = 0; i < 4; i++) {
                *out++ = (uint32_t)(at + _tzcnt_u64(hits));
                hits = _blsr_u64(hits); // clears the lowest bit
            }
        } while (hits);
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
