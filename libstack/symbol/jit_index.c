// Finds JIT code by address and time, however its ranges overlap.
//
// The ends of all ranges cut the addresses into stretches, which are the leaves of a segment tree.
// Node n has the children 2n and 2n + 1. A piece of code is listed in the few nodes that together
// make up its range, so all that was ever at an address is listed on the way from its leaf to the
// root. Each list is in time order.
#include "base/sort.h"
#include "symbol/jit_code.h"

// A range is made up of at most two nodes on each level.
enum { MOST_COVERING = 2 * 64 };

static int compare_codes(const void *left, const void *right) {
    const struct jit_code *a = left;
    const struct jit_code *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return COMPARE(a->order, b->order);
}

// `ends` is room to work in, which the caller frees.
static bool find_edges(struct jit_table *table, keyed_vec *ends) {
    vec_each (code, &table->codes) {
        if (!vec_push(ends, (struct keyed){.key = code->start}))
            return false;
        if (!vec_push(ends, (struct keyed){.key = code->end}))
            return false;
    }
    if (!sort_keyed(ends))
        return false;
    vec_each (end, ends) {
        bool is_known = table->edges.len && vec_last(&table->edges) == end->key;
        if (!is_known && !vec_push(&table->edges, end->key))
            return false;
    }
    return true;
}

// Returns the node of the stretch that holds an address, or 0 if it is below them all.
static size_t leaf_of(const struct jit_table *table, uint64_t address) {
    size_t after = vec_count_at_most(&table->edges, address);
    if (!after)
        return 0;
    return table->edges.len + after - 1;
}

// Sets `nodes` to those that make up the code's range, and returns their number.
static size_t find_covering(const struct jit_table *table, const struct jit_code *code,
                            size_t nodes[MOST_COVERING]) {
    size_t count = 0;
    size_t low = leaf_of(table, code->start);
    size_t high = leaf_of(table, code->end);
    for (; low < high; low /= 2, high /= 2) {
        if (low % 2)
            nodes[count++] = low++;
        if (high % 2)
            nodes[count++] = --high;
    }
    return count;
}

// Gives each node an empty list with room for its code.
static bool make_lists(struct jit_table *table) {
    if (!vec_extend(&table->nodes, 2 * table->edges.len))
        return false;
    vec_each (code, &table->codes) {
        size_t nodes[MOST_COVERING];
        size_t count = find_covering(table, code, nodes);
        for (size_t i = 0; i < count; i++)
            table->nodes.at[nodes[i]].count++;
    }
    size_t total = 0;
    vec_each (node, &table->nodes) {
        node->first = total;
        total += node->count;
        node->count = 0;
    }
    return vec_extend(&table->listed, total);
}

static const struct jit_code *listed_code(const struct jit_table *table,
                                          const struct jit_node *node, size_t rank) {
    return &table->codes.at[table->listed.at[node->first + rank]];
}

static void list_code(struct jit_table *table, uint32_t index) {
    const struct jit_code *code = &table->codes.at[index];
    size_t nodes[MOST_COVERING];
    size_t count = find_covering(table, code, nodes);
    for (size_t i = 0; i < count; i++) {
        struct jit_node *node = &table->nodes.at[nodes[i]];
        if (node->count && !str_eq(listed_code(table, node, 0)->name, code->name))
            node->ambiguous = true;
        table->listed.at[node->first + node->count] = index;
        node->count++;
    }
}

bool jit_table_finish(struct jit_table *table) {
    if (!table->codes.len)
        return true;
    if (table->codes.len > UINT32_MAX)
        return false;
    for (size_t i = 0; i < table->codes.len; i++)
        table->codes.at[i].order = i;
    vec_sort(&table->codes, compare_codes);

    keyed_vec ends = {0};
    bool has_edges = find_edges(table, &ends);
    vec_free(&ends);
    if (!has_edges || !make_lists(table)) {
        vec_free(&table->edges);
        return false;
    }
    for (uint32_t index = 0; index < table->codes.len; index++)
        list_code(table, index);
    return true;
}

// Returns how many of a node's codes are not later than `time`.
static size_t count_until(const struct jit_table *table, const struct jit_node *node,
                          uint64_t time) {
    size_t low = 0;
    size_t high = node->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (listed_code(table, node, middle)->time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Takes the node's code from just before and just after `time` into the match.
static void narrow_match(const struct jit_table *table, const struct jit_node *node, uint64_t time,
                         struct jit_match *match) {
    size_t earlier = count_until(table, node, time);
    if (earlier < node->count)
        match->until = MIN(match->until, listed_code(table, node, earlier)->time - 1);
    if (!earlier)
        return;
    const struct jit_code *code = listed_code(table, node, earlier - 1);
    bool is_newest = !match->code || code > match->code;
    if (!is_newest)
        return;
    match->code = code;
    match->from = code->time;
}

struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time) {
    struct jit_match match = {.until = UINT64_MAX};
    struct str previous_name = {0};
    for (size_t n = leaf_of(table, address); n > 0; n /= 2) {
        const struct jit_node *node = &table->nodes.at[n];
        if (!node->count)
            continue;
        struct str name = listed_code(table, node, 0)->name;
        bool is_other_name = match.ever && !str_eq(previous_name, name);
        if (node->ambiguous || is_other_name)
            match.ambiguous = true;
        match.ever = true;
        previous_name = name;
        narrow_match(table, node, time, &match);
    }
    return match;
}
