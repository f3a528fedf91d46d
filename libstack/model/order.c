// Names are ranked once. Rows are then radix-sorted by keys that pack the ranks of several frames,
// and runs of equal keys are sorted again by the frames that follow.
#include "model/order.h"

#include "base/pipeline.h"
#include "base/sort.h"

enum { PREFETCH_DISTANCE = 8, PARALLEL_ROWS = 4096, MOST_RUNS = 4 };

// A name as it stands in a line: last in its stack, or followed by ';'.
struct token {
    struct str name;
    uint32_t index; // the name's id, doubled, plus one if more frames follow
};

// Items whose stacks agree in their first `depth` frames.
struct range {
    size_t start, count, depth;
};

typedef VEC(struct range) range_vec;

struct sorter {
    const struct profile *profile;
    bool from_leaf;
    const uint32_t *ranks; // by token index, from 1; 0 is past the end of a stack
    int rank_bits;
    size_t frames_per_key;
    struct keyed *items, *scratch;
    range_vec unsorted;
    int threads; // for one range
};

static int byte_after(const struct token *token, size_t length) {
    if (length < token->name.len)
        return (uint8_t)token->name.ptr[length];
    return token->index % 2 ? ';' : -1;
}

static int compare_as_text(const void *left, const void *right) {
    const struct token *a = left, *b = right;
    size_t shared = MIN(a->name.len, b->name.len);
    int order = memcmp(a->name.ptr, b->name.ptr, shared);
    return order ? order : byte_after(a, shared) - byte_after(b, shared);
}

static int compare_as_names(const void *left, const void *right) {
    const struct token *a = left, *b = right;
    int order = str_compare(a->name, b->name);
    return order ? order : COMPARE(a->index, b->index);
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

static const uint32_t *frame_at(const struct sorter *s, struct stack stack, size_t depth) {
    return &stack.frames[s->from_leaf ? stack.depth - 1 - depth : depth];
}

static uint32_t rank_at(const struct sorter *s, struct stack stack, size_t depth) {
    return s->ranks[2 * (size_t)*frame_at(s, stack, depth) + (depth + 1 < stack.depth)];
}

static uint64_t key_at(const struct sorter *s, struct stack stack, size_t depth) {
    uint64_t key = 0;
    size_t end = MIN(depth + s->frames_per_key, stack.depth);
    for (int shift = 64; depth < end; depth++) {
        shift -= s->rank_bits;
        key |= (uint64_t)rank_at(s, stack, depth) << shift;
    }
    return key;
}

struct filling {
    const struct sorter *sorter;
    struct range range;
};

static bool fill_keys(void *filling) {
    const struct sorter *s = ((struct filling *)filling)->sorter;
    struct range range = ((struct filling *)filling)->range;
    struct keyed *items = s->items + range.start;
    for (size_t i = 0; i < MIN(range.count, 2 * PREFETCH_DISTANCE); i++)
        __builtin_prefetch(profile_row(s->profile, items[i].value));
    // Most ranges are short, so the loads start before the first key is made.
    for (size_t i = 0; i < range.count + PREFETCH_DISTANCE; i++) {
        if (i + 2 * PREFETCH_DISTANCE < range.count)
            __builtin_prefetch(profile_row(s->profile, items[i + 2 * PREFETCH_DISTANCE].value));
        if (i < range.count) {
            struct stack soon = profile_row(s->profile, items[i].value)->stack;
            __builtin_prefetch(frame_at(s, soon, MIN(range.depth, soon.depth - 1)));
        }
        if (i >= PREFETCH_DISTANCE)
            items[i - PREFETCH_DISTANCE].key = key_at(
                s, profile_row(s->profile, items[i - PREFETCH_DISTANCE].value)->stack, range.depth);
    }
    return true;
}

static void fill_keys_in_halves(const struct sorter *s, struct range range) {
    size_t half = s->threads > 1 && range.count > PARALLEL_ROWS ? range.count / 2 : 0;
    struct filling first = {s, {range.start, half, range.depth}},
                   second = {s, {range.start + half, range.count - half, range.depth}};
    if (half)
        run_both(fill_keys, &first, fill_keys, &second, s->threads);
    else
        fill_keys(&second);
}

// Sorts the newest range by one key, and queues what that leaves tied. Stacks are distinct, so
// every tie ends.
static bool refine(struct sorter *s) {
    struct range range = s->unsorted.at[--s->unsorted.len];
    struct keyed *items = s->items + range.start;
    fill_keys_in_halves(s, range);
    sort_keyed_with(items, range.count, s->scratch + range.start);
    for (size_t start = 0, end; start < range.count; start = end) {
        for (end = start + 1; end < range.count && items[end].key == items[start].key;)
            end++;
        struct range tied = {range.start + start, end - start, range.depth + s->frames_per_key};
        if (tied.count > 1 && !vec_push(&s->unsorted, tied))
            return false;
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

// Splits ranges until there are enough, and hands the first half of the rows to a second thread.
static bool refine_in_halves(struct sorter *s, size_t count, int threads) {
    struct sorter halves[2] = {*s, *s};
    halves[0].unsorted = halves[1].unsorted = (range_vec){0};
    s->threads = threads;
    bool ok = true;
    while (ok && s->unsorted.len) {
        struct range range = vec_last(&s->unsorted);
        if (range.count > count / 4 && range.start < count / 2 &&
            range.start + range.count > count / 2) {
            ok = refine(s);
        } else {
            struct sorter *half = &halves[range.start + range.count / 2 >= count / 2];
            ok = vec_push(&half->unsorted, range);
            s->unsorted.len--;
        }
    }
    ok = ok && run_both(refine_all, &halves[0], refine_all, &halves[1],
                        count < PARALLEL_ROWS ? 1 : threads);
    for (int i = 0; i < 2; i++)
        vec_free(&halves[i].unsorted);
    return ok;
}

static bool precedes(const struct sorter *s, size_t one, size_t other) {
    struct stack a = profile_row(s->profile, one)->stack, b = profile_row(s->profile, other)->stack;
    size_t depth = stack_common_depth(a, b);
    if (depth == a.depth || depth == b.depth)
        return a.depth < b.depth;
    return rank_at(s, a, depth) < rank_at(s, b, depth);
}

// Rows from a sorted file or two only need merging. False if they are in no such order.
static bool merge_runs(const struct sorter *s, size_t count, uint32_t *order) {
    size_t next[MOST_RUNS] = {0}, ends[MOST_RUNS], runs = 0;
    for (size_t i = 1; i <= count; i++) {
        if (i < count && precedes(s, i - 1, i))
            continue;
        ends[runs++] = i;
        if (i == count)
            break;
        if (runs == MOST_RUNS)
            return false;
        next[runs] = i;
    }
    for (size_t i = 0; i < count; i++) {
        size_t least = runs;
        for (size_t run = 0; run < runs; run++)
            if (next[run] < ends[run] && (least == runs || precedes(s, next[run], next[least])))
                least = run;
        order[i] = (uint32_t)next[least]++;
    }
    return true;
}

static bool sort_by_keys(struct sorter *s, size_t count, int threads, uint32_t *order) {
    keyed_vec items = {0};
    if (!vec_reserve(&items, 2 * count))
        return false;
    s->items = items.at;
    s->scratch = items.at + count;
    for (size_t i = 0; i < count; i++)
        items.at[i].value = i;
    bool ok =
        vec_push(&s->unsorted, (struct range){0, count, 0}) && refine_in_halves(s, count, threads);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)items.at[i].value;
    vec_free(&items);
    vec_free(&s->unsorted);
    return ok;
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
    bool ok = rank_tokens(&profile->names, kind, &ranks);
    if (ok) {
        int rank_bits = 64 - __builtin_clzll(ranks.len);
        struct sorter s = {.profile = profile,
                           .from_leaf = kind == ORDER_FROM_LEAF,
                           .ranks = ranks.at,
                           .rank_bits = rank_bits,
                           .frames_per_key = (size_t)(64 / rank_bits)};
        ok = (kind == ORDER_BYTEWISE && merge_runs(&s, count, order->at)) ||
             sort_by_keys(&s, count, threads, order->at);
    }
    vec_free(&ranks);
    return ok;
}
