// Rows are radix-sorted by keys that pack the ranks of several frames, and runs of equal keys are
// sorted again by the frames that follow.
#include "model/key_sort.h"

#include "base/pipeline.h"
#include "base/sort.h"

enum {
    KEY_BITS = 64,
    PREFETCH_DISTANCE = 8,
    FEW_ROWS = 4,
    PARALLEL_ROWS = 4096, // fewer are not worth a second thread
};

// Items whose stacks agree in their first `depth` frames.
struct range {
    size_t start;
    size_t count;
    size_t depth;
};

struct sorter {
    const struct ranks *ranks;
    int rank_bits; // in a key; 0 stands for what is past the end of a stack
    size_t frames_per_key;
    struct keyed *items;   // each with the number of a row
    struct keyed *scratch; // as many again
    VEC(struct range) unsorted;
    int threads; // for one range
};

static uint64_t key_at(const struct sorter *s, struct stored_stack stack, size_t depth) {
    uint64_t key = 0;
    size_t end = MIN(depth + s->frames_per_key, stack.depth);
    int shift = KEY_BITS;
    for (; depth < end; depth++) {
        shift -= s->rank_bits;
        key |= (uint64_t)rank_at(s->ranks, stack, depth) << shift;
    }
    return key;
}

struct filling {
    const struct sorter *sorter;
    struct range range;
};

static bool fill_keys(void *context) {
    const struct filling *filling = context;
    const struct sorter *s = filling->sorter;
    struct range range = filling->range;
    struct keyed *items = s->items + range.start;
    for (size_t i = 0; i < MIN(range.count, 2 * PREFETCH_DISTANCE); i++)
        __builtin_prefetch(profile_row(s->ranks->profile, items[i].value));
    // Most ranges are short, so the loads start before the first key is made.
    for (size_t i = 0; i < range.count + PREFETCH_DISTANCE; i++) {
        if (i + 2 * PREFETCH_DISTANCE < range.count)
            __builtin_prefetch(
                profile_row(s->ranks->profile, items[i + 2 * PREFETCH_DISTANCE].value));
        if (i < range.count) {
            struct stored_stack soon = ranks_stack(s->ranks, items[i].value);
            __builtin_prefetch(stored_address(soon, ranks_index(s->ranks, soon, range.depth)));
        }
        if (i >= PREFETCH_DISTANCE) {
            struct keyed *item = &items[i - PREFETCH_DISTANCE];
            item->key = key_at(s, ranks_stack(s->ranks, item->value), range.depth);
        }
    }
    return true;
}

static void fill_keys_in_halves(const struct sorter *s, struct range range) {
    struct filling first = {s, range};
    if (s->threads <= 1 || range.count <= PARALLEL_ROWS) {
        fill_keys(&first);
        return;
    }
    size_t half = range.count / 2;
    first.range.count = half;
    struct filling second = {s, {range.start + half, range.count - half, range.depth}};
    run_both(fill_keys, &first, fill_keys, &second, s->threads);
}

// For a few rows, comparing whole stacks beats making keys again and again.
static void sort_few(const struct sorter *s, struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t place = i;
        for (; place && ranks_precede(s->ranks, item.value, items[place - 1].value); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

// Sorts the newest range by one key, and queues what that leaves tied. Stacks are distinct, so
// every tie ends.
static bool refine(struct sorter *s) {
    struct range range = vec_last(&s->unsorted);
    s->unsorted.len--;
    struct keyed *items = s->items + range.start;
    if (range.count <= FEW_ROWS) {
        sort_few(s, items, range.count);
        return true;
    }
    fill_keys_in_halves(s, range);
    sort_keyed_with(items, range.count, s->scratch + range.start);

    size_t start = 0;
    while (start < range.count) {
        size_t end = start + 1;
        while (end < range.count && items[end].key == items[start].key)
            end++;
        struct range tied = {range.start + start, end - start, range.depth + s->frames_per_key};
        if (tied.count > 1 && !vec_push(&s->unsorted, tied))
            return false;
        start = end;
    }
    return true;
}

static bool refine_all(void *sorter) {
    struct sorter *s = sorter;
    while (s->unsorted.len)
        if (!refine(s))
            return false;
    return true;
}

// Moves each range to the half of the `count` items in which most of it lies. A large range that
// lies across the middle is refined first, so that the halves come out about equal.
static bool deal_ranges(struct sorter *s, size_t count, struct sorter *first,
                        struct sorter *second) {
    size_t middle = count / 2;
    while (s->unsorted.len) {
        struct range range = vec_last(&s->unsorted);
        bool lies_across = range.start < middle && range.start + range.count > middle;
        if (lies_across && range.count > count / 4) {
            if (!refine(s))
                return false;
            continue;
        }
        struct sorter *half = range.start + range.count / 2 < middle ? first : second;
        if (!vec_push(&half->unsorted, range))
            return false;
        s->unsorted.len--;
    }
    return true;
}

// Sorts all `count` items, half of them on a second thread.
static bool refine_in_halves(struct sorter *s, size_t count, int threads) {
    assert(!s->unsorted.at);
    struct sorter first = *s;
    struct sorter second = *s;
    s->threads = count < PARALLEL_ROWS ? 1 : threads;
    bool ok = vec_push(&s->unsorted, (struct range){.count = count}) &&
              deal_ranges(s, count, &first, &second) &&
              run_both(refine_all, &first, refine_all, &second, s->threads);
    vec_free(&s->unsorted);
    vec_free(&first.unsorted);
    vec_free(&second.unsorted);
    return ok;
}

bool key_sort(const struct ranks *ranks, int threads, uint32_t *order) {
    size_t count = ranks->profile->rows.len;
    keyed_vec items = {0};
    if (!vec_reserve(&items, 2 * count))
        return false;
    assert(items.at); // there are rows
    for (size_t i = 0; i < count; i++)
        items.at[i].value = i;

    int rank_bits = KEY_BITS - __builtin_clzll(ranks->by_token.len); // enough for the highest
    struct sorter s = {.ranks = ranks,
                       .rank_bits = rank_bits,
                       .frames_per_key = (size_t)(KEY_BITS / rank_bits),
                       .items = items.at,
                       .scratch = items.at + count};
    bool ok = refine_in_halves(&s, count, threads);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)items.at[i].value;
    vec_free(&items);
    return ok;
}
