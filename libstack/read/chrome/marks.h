// The marks on one track of a trace, which come in any order, and the spans that they make.
#pragma once

#include "base/vec.h"

// Which part of a span a mark stands for.
enum mark_kind { MARK_BEGIN, MARK_END, MARK_WHOLE };

// The most that a mark's `detail` holds.
enum { LARGEST_MARK_DETAIL = (1 << 30) - 1 };

// One event of a span. It is packed, because a trace may have many millions.
struct mark {
    int64_t time;         // It is in ns.
    int64_t end;          // It is in ns, and is known only for a whole span.
    uint32_t name;        // This is NO_ID for an end that has none.
    unsigned kind : 2;    // This is an enum mark_kind.
    unsigned detail : 30; // This is 1 more than the number of its span_detail, or 0 without one.
    const char *fields;   // They are as in an event, or NULL if they are not needed.
};

// A track's marks, in the file's order.
typedef VEC(struct mark) mark_vec;

// A stretch of time with a name. It borrows its marks.
struct span {
    int64_t start, end;         // They are in ns.
    const struct mark *opening; // This is its beginning, or the whole span.
    const struct mark *closing; // This is its end, or NULL if it has no such mark.
};

// The spans of one track. The zero value is empty.
struct span_list {
    VEC(struct span) spans; // They are in the order of their starts, with parents first.
    uint64_t unordered;     // So many marks came earlier than the one before them.
    uint64_t unopened;      // So many ends had no beginning, and were left out.
    uint64_t unclosed;      // So many beginnings had no end.
};

// What the trace as a whole says about how its marks pair.
struct pairing_hints {
    int64_t last_time;      // Unclosed spans end then.
    VEC(bool) begun;        // This says for each name whether some span began with it.
    int64_t children_first; // This is the sum of marks_children_first over all tracks.
};

// Tells how a track's whole spans were written. The result is positive if children mostly come
// before their parents, as when a span is written at its end, and negative if they come after.
int64_t marks_children_first(const mark_vec *marks);

// Fills an empty list, whose `spans` the caller frees even on failure. Asynchronous spans may end
// in any order. Returns false if memory runs out.
bool marks_pair(const mark_vec *marks, bool asynchronous, const struct pairing_hints *hints,
                struct span_list *list);
