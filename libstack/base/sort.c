#include "base/sort.h"

#include "base/arena.h"
#include "base/str.h"

enum { INSERTION_LIMIT = 40, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

// The bits in which keys differ, or 0 if the items are in order already.
static uint64_t unsorted_bits(const struct keyed *items, size_t count) {
    uint64_t differing = 0;
    bool descends = false;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        descends |= items[i].key < items[i - 1].key;
    }
    return descends ? differing : 0;
}

static inline size_t digit_of(struct keyed item, int shift) {
    return (item.key >> shift) % DIGITS;
}

void sort_keyed_with(struct keyed *items, size_t count, struct keyed *scratch) {
    if (count <= INSERTION_LIMIT) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = unsorted_bits(items, count);
    if (!differing)
        return;
    // Deal the items out by the highest digit in which they differ.
    int shift = MAX(64 - __builtin_clzll(differing) - DIGIT_BITS, 0);
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[digit_of(items[i], shift) + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = next[digit_of(items[i], shift)]++;
        scratch[place] = items[i];
    }
    memcpy(items, scratch, count * sizeof *items);
    // Each entry of `next` is now the end of its pile.
    size_t start = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        if (next[digit] - start > 1)
            sort_keyed_with(items + start, next[digit] - start, scratch);
        start = next[digit];
    }
}

bool sort_keyed(keyed_vec *items) {
    keyed_vec scratch = {0};
    if (!vec_reserve(&scratch, items->len))
        return false;
    sort_keyed_with(items->at, items->len, scratch.at);
    vec_free(&scratch);
    return true;
}

size_t count_at_most(const void *array, size_t count, size_t element_size, uint64_t key) {
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t member;
        memcpy(&member, (const char *)array + middle * element_size, sizeof member);
        if (member <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
