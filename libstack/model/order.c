// Names are ranked once. Rows are then radix-sorted by keys that pack the ranks of several frames,
// and runs of equal keys are sorted again by the frames that follow.
#include "model/order.h"

#include <assert.h>

#include "base/pipeline.h"
#include "base/sort.h"

enum {
    KEY_BITS = 64,
    PREFETCH_DISTANCE = 8,
    PARALLEL_ROWS = 4096, // fewer are not worth a second thread
    MOST_RUNS = 4,        // of sorted rows, for merging to beat sorting
};

// A name as it stands in a line: last in its stack, or followed by ';'.
struct token {
    struct str name;
    uint32_t index; // the name's id, doubled, plus one if more frames follow
};

// Items whose stacks agree in their first `depth` frames.
struct range {
    size_t start;
    size_t count;
    size_t depth;
};

typedef VEC(struct range) range_vec;

struct sorter {
    const struct profile *profile;
    bool from_leaf;
    const uint32_t *ranks; // by token index, from 1; 0 is past the end of a stack
    int rank_bits;
    size_t frames_per_key;
    struct keyed *items;   // each with the number of a row
    struct keyed *scratch; // as many again
    range_vec unsorted;
    int threads; // for one range
};

// Returns the byte that follows the first `length` of a token in a line, or -1 at the stack's end.
static int byte_after(const struct token *token, size_t length) {
    if (length < token->name.len)
        return (uint8_t)token->name.ptr[length];
    bool has_callee = token->index % 2 == 1;
    return has_callee ? ';' : -1;
}

static int compare_as_text(const void *left, const void *right) {
    const struct token *a = left;
    const struct token *b = right;
    size_t shared = MIN(a->name.len, b->name.len);
    int order = memcmp(a->name.ptr, b->name.ptr, shared);
    if (order)
        return order;
    return byte_after(a, shared) - byte_after(b, shared);
}

static int compare_as_names(const void *left, const void *right) {
    const struct token *a = left;
    const struct token *b = right;
    int order = str_compare(a->name, b->name);
    if (order)
        return order;
    return COMPARE(a->index, b->index);
}

static bool rank_tokens(const struct intern *names, enum row_order kind, id_vec *ranks) {
    VEC(struct token) tokens = {0};
    size_t count = 2 * intern_count(names);
    if (!vec_extend(ranks, count) || !vec_extend(&tokens, count))
        return false;
    for (size_t i = 0; i < count; i++)
        tokens.at[i] = (struct token){intern_key(names, i / 2), (uint32_t)i};
    vec_sort(&tokens, kind == ORDER_BYTEWISE ? compare_as_text : compare_as_names);
    for (size_t i = 0; i < count; i++)
        ranks->at[tokens.at[i].index] = (uint32_t)i + 1;
    vec_free(&tokens);
    return true;
}

static struct stack stack_at(const struct sorter *s, size_t row) {
    return profile_row(s->profile, row)->stack;
}

static const uint32_t *frame_at(const struct sorter *s, struct stack stack, size_t depth) {
    return &stack.frames[s->from_leaf ? stack.depth - 1 - depth : depth];
}

static uint32_t rank_at(const struct sorter *s, struct stack stack, size_t depth) {
    size_t token = 2 * (size_t)*frame_at(s, stack, depth);
    if (depth + 1 < stack.depth)
        token++;
    assert(s->ranks);
    return s->ranks[token];
}

static uint64_t key_at(const struct sorter *s, struct stack stack, size_t depth) {
    uint64_t key = 0;
    size_t end = MIN(depth + s->frames_per_key, stack.depth);
    int shift = KEY_BITS;
    for (; depth < end; depth++) {
        shift -= s->rank_bits;
        key |= (uint64_t)rank_at(s, stack, depth) << shift;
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
        __builtin_prefetch(profile_row(s->profile, items[i].value));
    // Most ranges are short, so the loads start before the first key is made.
    for (size_t i = 0; i < range.count + PREFETCH_DISTANCE; i++) {
        if (i + 2 * PREFETCH_DISTANCE < range.count)
            __builtin_prefetch(profile_row(s->profile, items[i + 2 * PREFETCH_DISTANCE].value));
        if (i < range.count) {
            struct stack soon = stack_at(s, items[i].value);
            __builtin_prefetch(frame_at(s, soon, MIN(range.depth, soon.depth - 1)));
        }
        if (i >= PREFETCH_DISTANCE) {
            struct keyed *item = &items[i - PREFETCH_DISTANCE];
            item->key = key_at(s, stack_at(s, item->value), range.depth);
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

// Sorts the newest range by one key, and queues what that leaves tied. Stacks are distinct, so
// every tie ends.
static bool refine(struct sorter *s) {
    struct range range = vec_last(&s->unsorted);
    s->unsorted.len--;
    struct keyed *items = s->items + range.start;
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

static bool sort_by_keys(struct sorter *s, size_t count, int threads, uint32_t *order) {
    keyed_vec items = {0};
    if (!vec_reserve(&items, 2 * count))
        return false;
    s->items = items.at;
    s->scratch = items.at + count;
    for (size_t i = 0; i < count; i++)
        items.at[i].value = i;
    bool ok = refine_in_halves(s, count, threads);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)items.at[i].value;
    vec_free(&items);
    return ok;
}

static bool precedes(const struct sorter *s, size_t one, size_t other) {
    struct stack a = stack_at(s, one);
    struct stack b = stack_at(s, other);
    size_t depth = stack_common_depth(a, b);
    if (depth == MIN(a.depth, b.depth))
        return a.depth < b.depth;
    return rank_at(s, a, depth) < rank_at(s, b, depth);
}

// Rows that are in order already.
struct sorted_run {
    size_t next; // the first that has not been merged
    size_t end;
};

// Divides the rows into sorted runs. Returns their number, or 0 if there are over MOST_RUNS.
static size_t find_runs(const struct sorter *s, size_t count, struct sorted_run *runs) {
    size_t found = 0;
    size_t start = 0;
    while (start < count) {
        if (found == MOST_RUNS)
            return 0;
        size_t end = start + 1;
        while (end < count && precedes(s, end - 1, end))
            end++;
        runs[found++] = (struct sorted_run){start, end};
        start = end;
    }
    return found;
}

static void merge_runs(const struct sorter *s, struct sorted_run *runs, size_t count,
                       uint32_t *order) {
    while (count > 0) {
        struct sorted_run *least = &runs[0];
        for (size_t i = 1; i < count; i++)
            if (precedes(s, runs[i].next, least->next))
                least = &runs[i];
        *order++ = (uint32_t)least->next;
        least->next++;
        if (least->next == least->end) {
            count--;
            *least = runs[count];
        }
    }
}

static bool sort_rows(const struct profile *profile, enum row_order kind, const id_vec *ranks,
                      int threads, uint32_t *order) {
    int rank_bits = KEY_BITS - __builtin_clzll(ranks->len); // enough for the highest rank
    struct sorter s = {.profile = profile,
                       .from_leaf = kind == ORDER_FROM_LEAF,
                       .ranks = ranks->at,
                       .rank_bits = rank_bits,
                       .frames_per_key = (size_t)(KEY_BITS / rank_bits)};
    // Rows from a sorted file or two only need merging.
    if (kind == ORDER_BYTEWISE) {
        struct sorted_run runs[MOST_RUNS];
        size_t count = find_runs(&s, profile->rows.len, runs);
        if (count) {
            merge_runs(&s, runs, count, order);
            return true;
        }
    }
    return sort_by_keys(&s, profile->rows.len, threads, order);
}

bool profile_order(const struct profile *profile, enum row_order kind, int threads, id_vec *order) {
    size_t count = profile->rows.len;
    if (!vec_extend(order, count))
        return false;
    for (size_t i = 0; i < count; i++)
        order->at[i] = (uint32_t)i;
    if (profile->unmerged || count < 2)
        return true;

    id_vec ranks = {0};
    bool ok = rank_tokens(&profile->names, kind, &ranks) &&
              sort_rows(profile, kind, &ranks, threads, order->at);
    vec_free(&ranks);
    return ok;
}
