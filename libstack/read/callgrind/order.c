#include "read/callgrind/order.h"

#include <math.h>

struct node {
    uint32_t next_call; // how many of its calls the search has followed
    uint32_t group;     // shared by the functions of a cycle; from 1, and lower for callers
    uint32_t waiting;   // how many calls to it come from functions that are not placed yet
    double inflow;      // the cost of the other calls to it
    bool is_seen;
    bool is_placed;
};

// A function that could be placed next. It is queued again whenever its claim grows.
struct candidate {
    uint32_t function;
    uint32_t group;
    double claim;
};

struct sorter {
    const struct call_index *out;
    const struct call_index *in;
    VEC(struct node) nodes;
    id_vec pending;  // the stack of a search
    id_vec finished; // functions in the order in which the first search left them
    VEC(struct candidate) heap;
};

// The first search of Kosaraju's algorithm for finding cycles.
static bool search_callees(struct sorter *s, uint32_t start) {
    s->nodes.at[start].is_seen = true;
    if (!vec_push(&s->pending, start))
        return false;
    while (s->pending.len) {
        uint32_t function = vec_last(&s->pending);
        uint32_t call = s->out->starts.at[function] + s->nodes.at[function].next_call;
        if (call == s->out->starts.at[function + 1]) {
            s->pending.len--;
            if (!vec_push(&s->finished, function))
                return false;
            continue;
        }
        s->nodes.at[function].next_call++;
        uint32_t callee = s->out->calls.at[call].callee;
        if (s->nodes.at[callee].is_seen)
            continue;
        s->nodes.at[callee].is_seen = true;
        if (!vec_push(&s->pending, callee))
            return false;
    }
    return true;
}

// The second search: the callers that have no group yet share a cycle with `start`.
static bool group_callers(struct sorter *s, uint32_t start, uint32_t group) {
    s->nodes.at[start].group = group;
    if (!vec_push(&s->pending, start))
        return false;
    while (s->pending.len) {
        uint32_t function = vec_last(&s->pending);
        s->pending.len--;
        each_call (call, s->in, function) {
            if (s->nodes.at[call->caller].group)
                continue;
            s->nodes.at[call->caller].group = group;
            if (!vec_push(&s->pending, call->caller))
                return false;
        }
    }
    return true;
}

static bool find_groups(struct sorter *s) {
    for (uint32_t function = 0; function < s->nodes.len; function++)
        if (!s->nodes.at[function].is_seen && !search_callees(s, function))
            return false;
    uint32_t group = 1;
    for (size_t i = s->finished.len; i-- > 0; group++) {
        uint32_t function = s->finished.at[i];
        if (!s->nodes.at[function].group && !group_callers(s, function, group))
            return false;
    }
    return true;
}

static bool goes_first(struct candidate a, struct candidate b) {
    if (a.group != b.group)
        return a.group < b.group;
    if (a.claim != b.claim)
        return a.claim > b.claim;
    return a.function < b.function;
}

static bool enqueue(struct sorter *s, uint32_t function) {
    const struct node *node = &s->nodes.at[function];
    struct candidate added = {function, node->group, node->inflow};
    if (!node->waiting)
        added.claim = INFINITY;
    size_t hole = s->heap.len;
    if (!vec_push(&s->heap, added))
        return false;
    while (hole && goes_first(added, s->heap.at[(hole - 1) / 2])) {
        s->heap.at[hole] = s->heap.at[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    s->heap.at[hole] = added;
    return true;
}

static uint32_t dequeue(struct sorter *s) {
    struct candidate *heap = s->heap.at;
    uint32_t first = heap[0].function;
    struct candidate moved = vec_last(&s->heap);
    s->heap.len--;
    size_t hole = 0;
    for (size_t child = 1; child < s->heap.len; child = 2 * hole + 1) {
        if (child + 1 < s->heap.len && goes_first(heap[child + 1], heap[child]))
            child++;
        if (!goes_first(heap[child], moved))
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = moved;
    return first;
}

static bool place(struct sorter *s, uint32_t function, id_vec *order) {
    s->nodes.at[function].is_placed = true;
    each_call (call, s->out, function) {
        struct node *callee = &s->nodes.at[call->callee];
        if (callee->is_placed)
            continue;
        callee->waiting--;
        // Even a call that costs nothing is a way in.
        callee->inflow += call->cost + 1;
        if (!enqueue(s, call->callee))
            return false;
    }
    return vec_push(order, function);
}

static bool place_all(struct sorter *s, id_vec *order) {
    for (uint32_t function = 0; function < s->nodes.len; function++) {
        struct node *node = &s->nodes.at[function];
        node->waiting = s->in->starts.at[function + 1] - s->in->starts.at[function];
        if (!enqueue(s, function))
            return false;
    }
    while (s->heap.len) {
        uint32_t function = dequeue(s);
        if (!s->nodes.at[function].is_placed && !place(s, function, order))
            return false;
    }
    return true;
}

bool order_functions(const struct call_index *out, const struct call_index *in, id_vec *order) {
    struct sorter s = {.out = out, .in = in};
    bool ok = vec_extend(&s.nodes, out->starts.len - 1) && find_groups(&s) && place_all(&s, order);
    vec_free(&s.nodes);
    vec_free(&s.pending);
    vec_free(&s.finished);
    vec_free(&s.heap);
    return ok;
}
