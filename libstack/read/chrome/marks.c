#include "read/chrome/marks.h"

#include <assert.h>

#include "base/sort.h"
#include "base/str.h"

// How far down the unended spans an end looks for its name.
enum { FURTHEST_MATCH = 4096 };

#define NOT_FOUND SIZE_MAX
// Stands in place of the index of a mark that has been dealt with.
#define ALREADY_ADDED UINT64_MAX

struct pairing {
    const mark_vec *marks;
    const struct pairing_hints *hints;
    bool asynchronous;
    struct span_list *list;
    VEC(size_t) unended; // indexes of spans, outermost first
};

// Flips the sign bit, so that times keep their order as unsigned keys.
static uint64_t sortable(int64_t time) {
    const uint64_t sign_bit = (uint64_t)1 << 63;
    return (uint64_t)time ^ sign_bit;
}

static struct span *unended_span(const struct pairing *p, size_t position) {
    assert(position < p->unended.len);
    return &p->list->spans.at[p->unended.at[position]];
}

// Returns the position among the unended spans of the one that a mark ends, or NOT_FOUND.
static size_t find_ended(const struct pairing *p, const struct mark *mark) {
    size_t count = p->unended.len;
    if (!count)
        return NOT_FOUND;
    bool names_a_span = mark->name < p->hints->begun.len && p->hints->begun.at[mark->name];
    if (!names_a_span)
        return count - 1;
    size_t furthest = MIN(count, FURTHEST_MATCH - 1);
    for (size_t distance = 1; distance <= furthest; distance++)
        if (unended_span(p, count - distance)->opening->name == mark->name)
            return count - distance;
    return NOT_FOUND;
}

static void end_span(struct pairing *p, const struct mark *mark) {
    size_t found = find_ended(p, mark);
    if (found == NOT_FOUND) {
        p->list->unopened++;
        return;
    }
    unended_span(p, found)->closing = mark;

    // On a thread whatever is inside ends too, if the marks' order shows what is inside.
    size_t past_ended = p->unended.len;
    if (p->asynchronous || p->list->unordered)
        past_ended = found + 1;
    for (size_t i = found; i < past_ended; i++)
        unended_span(p, i)->end = mark->time;
    p->list->unclosed += past_ended - found - 1;

    size_t staying = p->unended.len - past_ended;
    assert(p->unended.at);
    memmove(p->unended.at + found, p->unended.at + past_ended, staying * sizeof *p->unended.at);
    p->unended.len = found + staying;
}

static bool add_mark(struct pairing *p, const struct mark *mark) {
    if (mark->kind == MARK_END) {
        end_span(p, mark);
        return true;
    }
    struct span span = {.start = mark->time, .end = mark->end, .opening = mark};
    if (mark->kind == MARK_BEGIN) {
        span.end = p->hints->last_time;
        if (!vec_push(&p->unended, p->list->spans.len))
            return false;
    }
    return vec_push(&p->list->spans, span);
}

// Where the order of marks that share a time means nothing, an end belongs to what began earlier,
// unless it comes straight after a beginning.
static void end_earlier_spans(struct pairing *p, struct keyed *tied, size_t count) {
    bool after_beginning = false;
    size_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = tied[i].value;
        const struct mark *mark = &p->marks->at[index];
        if (mark->kind == MARK_BEGIN)
            after_beginning = true;
        else if (index != previous + 1)
            after_beginning = false;
        previous = index;
        if (mark->kind != MARK_END || after_beginning)
            continue;
        if (find_ended(p, mark) != NOT_FOUND) {
            end_span(p, mark);
            tied[i].value = ALREADY_ADDED;
        }
    }
}

// Adds marks that share a time. The values are their indexes.
static bool add_tied_marks(struct pairing *p, struct keyed *tied, size_t count) {
    if (p->list->unordered)
        end_earlier_spans(p, tied, count);
    for (size_t i = 0; i < count; i++) {
        if (tied[i].value == ALREADY_ADDED)
            continue;
        if (!add_mark(p, &p->marks->at[tied[i].value]))
            return false;
    }
    return true;
}

// Sets `order` to the marks' indexes by time, and counts those that were out of order.
static bool sort_marks(struct pairing *p, keyed_vec *order) {
    if (!vec_extend(order, p->marks->len))
        return false;
    int64_t previous = INT64_MIN;
    for (size_t i = 0; i < order->len; i++) {
        const struct mark *mark = &p->marks->at[i];
        order->at[i] = (struct keyed){sortable(mark->time), i};
        if (mark->kind == MARK_WHOLE)
            continue; // These are often written when they end.
        if (mark->time < previous)
            p->list->unordered++;
        previous = mark->time;
    }
    return sort_keyed(order);
}

static bool add_sorted_marks(struct pairing *p, keyed_vec *order) {
    size_t first = 0;
    while (first < order->len) {
        size_t next = first + 1;
        while (next < order->len && order->at[next].key == order->at[first].key)
            next++;
        if (!add_tied_marks(p, order->at + first, next - first))
            return false;
        first = next;
    }
    p->list->unclosed += p->unended.len;
    return true;
}

static int compare_longest_first(const void *left, const void *right) {
    const struct span *a = left;
    const struct span *b = right;
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    return COMPARE(a->opening, b->opening);
}

// Returns the mark that was written when the span ended, or NULL if it never did.
static const struct mark *last_mark(const struct span *span) {
    if (span->opening->kind == MARK_WHOLE)
        return span->opening;
    return span->closing;
}

// Of equal spans that were written at their ends, the parent is the last.
static int compare_last_ended_first(const void *left, const void *right) {
    const struct span *a = left;
    const struct span *b = right;
    bool neither_ended = !last_mark(a) && !last_mark(b);
    if (a->end != b->end || neither_ended)
        return compare_longest_first(a, b);
    if (!last_mark(a))
        return -1;
    if (!last_mark(b))
        return 1;
    return COMPARE(last_mark(b), last_mark(a));
}

// A span of no length at another's edge may as well be its neighbour.
static bool surrounds(const struct mark *outer, const struct mark *inner) {
    if (inner->time == inner->end)
        return outer->time < inner->time && inner->end < outer->end;
    return outer->time <= inner->time && inner->end <= outer->end;
}

int64_t marks_children_first(const mark_vec *marks) {
    int64_t votes = 0;
    const struct mark *previous = NULL;
    vec_each (mark, marks) {
        if (mark->kind != MARK_WHOLE)
            continue;
        if (previous && surrounds(mark, previous))
            votes++;
        if (previous && surrounds(previous, mark))
            votes--;
        previous = mark;
    }
    return votes;
}

// A track that does not show how it was written is taken to be like the rest of the file.
static bool is_written_at_ends(const struct pairing *p) {
    int64_t votes = marks_children_first(p->marks);
    if (!votes)
        votes = p->hints->children_first;
    return votes > 0;
}

static bool has_whole_span(const struct span *spans, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (spans[i].opening->kind == MARK_WHOLE)
            return true;
    return false;
}

// Of spans that start together, the longest is the parent, unless the file's order has told.
static void order_tie(const struct pairing *p, struct span *tied, size_t count,
                      bool written_at_ends) {
    bool has_whole = has_whole_span(tied, count);
    bool is_in_doubt = has_whole || p->asynchronous || p->list->unordered;
    if (has_whole && written_at_ends)
        qsort(tied, count, sizeof *tied, compare_last_ended_first);
    else if (is_in_doubt)
        qsort(tied, count, sizeof *tied, compare_longest_first);
}

static void order_ties(const struct pairing *p) {
    bool written_at_ends = is_written_at_ends(p);
    struct span *spans = p->list->spans.at;
    size_t count = p->list->spans.len;
    size_t first = 0;
    while (first < count) {
        size_t next = first + 1;
        while (next < count && spans[next].start == spans[first].start)
            next++;
        if (next - first > 1)
            order_tie(p, spans + first, next - first, written_at_ends);
        first = next;
    }
}

bool marks_pair(const mark_vec *marks, bool asynchronous, const struct pairing_hints *hints,
                struct span_list *list) {
    assert(!list->spans.len);
    struct pairing p = {.marks = marks, .hints = hints, .asynchronous = asynchronous, .list = list};
    keyed_vec order = {0};
    bool ok = sort_marks(&p, &order) && add_sorted_marks(&p, &order);
    vec_free(&order);
    vec_free(&p.unended);
    if (ok)
        order_ties(&p);
    return ok;
}
