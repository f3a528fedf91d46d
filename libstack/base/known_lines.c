#include "base/known_lines.h"

#include <assert.h>

#include "base/avx2.h"
#include "base/pages.h"
#include "base/word_hash.h"

#ifdef HAVE_AVX2_PATH
#include <immintrin.h>
#endif

enum { FEWEST_BITS = 14, SLOTS_PER_LINE = 2, MOST_PROBES = 16 };
enum { BLOCK = 32, BATCH = 64 };

// The word at this index holds the digits that vary most in the address of a perf frame.
enum { ADDRESS_WORD = 9 };

size_t known_lines_room(const struct known_lines *known) {
    return ((size_t)1 << known->bits) / SLOTS_PER_LINE;
}

bool known_lines_reset(struct known_lines *known, size_t count) {
    known_lines_free(known);
    known->bits = FEWEST_BITS;
    while (known_lines_room(known) < 2 * count)
        known->bits++;
    size_t slots = ((size_t)1 << known->bits) + MOST_PROBES; // so that probes never wrap
    known->slots = calloc(slots, sizeof *known->slots);
    if (!known->slots)
        return false;
    prepare_pages(known->slots, slots * sizeof *known->slots);
    return true;
}

void known_lines_free(struct known_lines *known) {
    free(known->slots);
    *known = (struct known_lines){0};
}

// A few bytes suffice, since a collision costs only time.
static inline uint64_t sample_of(const char *line, size_t length) {
    uint64_t middle = word_at(line + length / 2) + length;
    return word_at(line + ADDRESS_WORD) * FIRST_MIXER ^ middle;
}

static inline struct known_line *slot_for(const struct known_lines *known, uint64_t hash) {
    uint64_t mixed = (hash ^ hash >> 32) * LAST_MIXER;
    return &known->slots[mixed >> (64 - known->bits)];
}

static inline const char *text_of(const struct known_line *slot) {
    return atomic_load_explicit(&slot->text, memory_order_acquire);
}

static struct known_line *first_slot(const struct known_lines *known, struct str line) {
    if (line.len < BLOCK)
        return slot_for(known, intern_hash(line));
    return slot_for(known, sample_of(line.ptr, line.len));
}

void known_lines_add(struct known_lines *known, struct str line, uint32_t id) {
    assert(known->slots);
    struct known_line *slots = first_slot(known, line);
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        struct known_line *slot = &slots[probe];
        if (text_of(slot))
            continue;
        slot->length = (uint32_t)line.len;
        slot->id = id;
        atomic_store_explicit(&slot->text, line.ptr, memory_order_release);
        return;
    }
}

uint32_t known_lines_find(const struct known_lines *known, struct str line) {
    const struct known_line *slots = first_slot(known, line);
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        const struct known_line *slot = &slots[probe];
        const char *text = text_of(slot);
        if (!text)
            break;
        if (str_eq((struct str){text, slot->length}, line))
            return slot->id;
    }
    return NO_ID;
}

// Compares two lines of a block or more.
typedef bool line_comparer(const char *a, const char *b, size_t length);

// In three passes, so that the waits for slots and for their text overlap.
ALWAYS_INLINE void find_batch(struct known_lines known, const char *text, size_t start,
                              const uint32_t *ends, size_t count, uint32_t *ids,
                              line_comparer *are_equal) {
    const struct known_line *slots[BATCH];
    size_t at = start;
    for (size_t i = 0; i < count; i++) {
        // A short line gets the wrong slot, and so is missed.
        slots[i] = slot_for(&known, sample_of(text + at, ends[i] - at));
        __builtin_prefetch(slots[i]);
        at = ends[i] + 1;
    }
    for (size_t i = 0; i < count; i++) {
        // To prefetch a null pointer costs a walk of the page tables.
        const char *line = text_of(slots[i]);
        uintptr_t address = (uintptr_t)(line ? line : text);
        __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
        __builtin_prefetch(
            (const void *)(address + 2 * BLOCK)); // NOLINT(performance-no-int-to-ptr)
    }
    at = start;
    for (size_t i = 0; i < count; i++) {
        size_t length = ends[i] - at;
        const char *line = text_of(slots[i]);
        bool found = line && slots[i]->length == length && length >= BLOCK &&
                     are_equal(line, text + at, length);
        ids[i] = found ? slots[i]->id : NO_ID;
        at = ends[i] + 1;
    }
}

ALWAYS_INLINE void find_all(const struct known_lines *known, const char *text,
                            const id_vec *newlines, uint32_t *ids, line_comparer *are_equal) {
    for (size_t first = 0; first < newlines->len; first += BATCH) {
        size_t start = first ? newlines->at[first - 1] + 1 : 0;
        size_t count = MIN(BATCH, newlines->len - first);
        find_batch(*known, text, start, newlines->at + first, count, ids + first, are_equal);
    }
}

static inline bool are_equal_portably(const char *a, const char *b, size_t length) {
    return memcmp(a, b, length) == 0;
}

#ifdef HAVE_AVX2_PATH
AVX2 static inline __m256i differing_bits(const char *a, const char *b, size_t at) {
    return _mm256_loadu_si256((const void *)(a + at)) ^ _mm256_loadu_si256((const void *)(b + at));
}

// Lines of up to four blocks, which may overlap, take no branch on their length.
AVX2 static inline bool are_equal_avx2(const char *a, const char *b, size_t length) {
    size_t last = length - BLOCK;
    __m256i differing = differing_bits(a, b, 0) | differing_bits(a, b, last);
    differing |= differing_bits(a, b, MIN(BLOCK, last));
    differing |= differing_bits(a, b, MIN(2 * BLOCK, last));
    for (size_t at = 3 * BLOCK; at < last; at += 2 * BLOCK)
        differing |= differing_bits(a, b, at) | differing_bits(a, b, MIN(at + BLOCK, last));
    return _mm256_testz_si256(differing, differing);
}

AVX2 static void find_all_avx2(const struct known_lines *known, const char *text,
                               const id_vec *newlines, uint32_t *ids) {
    find_all(known, text, newlines, ids, are_equal_avx2);
}
#endif

void known_lines_find_all(const struct known_lines *known, const char *text, const id_vec *newlines,
                          uint32_t *ids) {
#ifdef HAVE_AVX2_PATH
    if (has_avx2()) {
        find_all_avx2(known, text, newlines, ids);
        return;
    }
#endif
    find_all(known, text, newlines, ids, are_equal_portably);
}
