#include "model/stored_stack.h"

#include <assert.h>

enum { NARROW_BITS = 16 };
typedef uint64_t word_t __attribute__((may_alias));

// Frames are converted this many at a time, by whatever vector instructions the processor has.
enum { BLOCK = 8 };
typedef uint32_t wide_block __attribute__((vector_size(4 * BLOCK), aligned(4), may_alias));
typedef uint16_t narrow_block __attribute__((vector_size(2 * BLOCK), aligned(2), may_alias));

// Stores the low half of each id. Returns all the bits that any id has.
static uint32_t narrow(uint16_t *to, const uint32_t *from, size_t count) {
    uint32_t bits = 0;
    if (count < BLOCK) {
        for (size_t i = 0; i < count; i++) {
            bits |= from[i];
            to[i] = (uint16_t)from[i];
        }
        return bits;
    }
    narrow_block high_halves = {0};
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t at = MIN(i, count - BLOCK); // the last block overlaps the one before
        wide_block block = *(const wide_block *)(from + at);
        *(narrow_block *)(to + at) = __builtin_convertvector(block, narrow_block);
        high_halves |= __builtin_convertvector(block >> NARROW_BITS, narrow_block);
    }
    for (size_t i = 0; i < BLOCK; i++)
        bits |= (uint32_t)high_halves[i] << NARROW_BITS;
    return bits;
}

static void widen(uint32_t *to, const uint16_t *from, size_t count) {
    if (count < BLOCK) {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i];
        return;
    }
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t at = MIN(i, count - BLOCK);
        narrow_block block = *(const narrow_block *)(from + at);
        *(wide_block *)(to + at) = __builtin_convertvector(block, wide_block);
    }
}

bool stack_store(struct stack stack, struct buf *bytes, struct stored_stack *stored) {
    assert(stack.depth > 0 && stack.depth <= UINT32_MAX);
    struct str wide = stack_key(stack);
    if (!buf_reserve(bytes, wide.len + STORED_WORD))
        return false;
    char *room = bytes->ptr + bytes->len;
    *stored = (struct stored_stack){.frames = room, .depth = (uint32_t)stack.depth};
    stored->is_wide = narrow((void *)room, stack.frames, stack.depth) > UINT16_MAX;
    if (stored->is_wide)
        memcpy(room, wide.ptr, wide.len);
    memset(room + stack.depth * stored_width(*stored), 0, STORED_WORD);
    bytes->len += stored_bytes(*stored).len;
    return true;
}

bool stored_load(struct stored_stack stack, id_vec *frames) {
    frames->len = 0;
    if (stack.is_wide)
        return ids_append(frames, stack.frames, stack.depth);
    if (!vec_reserve(frames, stack.depth))
        return false;
    widen(frames->at, stack.frames, stack.depth);
    frames->len = stack.depth;
    return true;
}

// Returns how many narrow frames at the start of a word are 0, given that some frame is not.
static size_t leading_zero_frames(uint64_t word) {
    bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    int bits = is_little_endian ? __builtin_ctzll(word) : __builtin_clzll(word);
    return (size_t)bits / NARROW_BITS;
}

static size_t common_narrow_depth(const word_t *a, const word_t *b, size_t limit) {
    enum { PER_WORD = STORED_WORD / sizeof(uint16_t) };
    for (size_t word = 0; word * PER_WORD < limit; word++) {
        uint64_t differing = a[word] ^ b[word];
        if (!differing)
            continue;
        size_t depth = word * PER_WORD + leading_zero_frames(differing);
        return MIN(depth, limit);
    }
    return limit;
}

size_t stored_common_depth(struct stored_stack a, struct stored_stack b) {
    size_t limit = MIN(a.depth, b.depth);
    if (!a.is_wide && !b.is_wide)
        return common_narrow_depth(a.frames, b.frames, limit);
    size_t depth = 0;
    while (depth < limit && stored_frame(a, depth) == stored_frame(b, depth))
        depth++;
    return depth;
}

size_t stored_common_leaves(struct stored_stack a, struct stored_stack b) {
    size_t limit = MIN(a.depth, b.depth);
    size_t count = 0;
    while (count < limit &&
           stored_frame(a, a.depth - 1 - count) == stored_frame(b, b.depth - 1 - count))
        count++;
    return count;
}

bool stored_equal(struct stored_stack a, struct stored_stack b) {
    return a.depth == b.depth && a.is_wide == b.is_wide && str_eq(stored_bytes(a), stored_bytes(b));
}

static struct spelled_name spelled_at(struct stored_stack stack, size_t index,
                                      const struct intern *names) {
    struct str name = intern_key(names, stored_frame(stack, index));
    return (struct spelled_name){name, .has_callee = index + 1 < stack.depth};
}

int stored_compare(struct stored_stack a, struct stored_stack b, const struct intern *names) {
    size_t depth = stored_common_depth(a, b);
    if (depth == MIN(a.depth, b.depth))
        return COMPARE(a.depth, b.depth);
    return spelled_name_compare(spelled_at(a, depth, names), spelled_at(b, depth, names));
}
