// Each moment is charged to the spans that are open then, in the order of their starts. Spans that
// overlap without nesting thus lose no time and count none twice.
#include "read/chrome/spans.h"

#include "base/sort.h"

enum {
    ROUNDING_NS = 1,       // by which a child may outlast its parent, since times are rounded
    FURTHEST_MATCH = 4096, // how far down the open spans an end looks for its name
    // A track with more unclosed spans than this has lost its ends; it was not merely interrupted.
    MOST_UNCLOSED = 256,
    DEEPEST_UNCLOSED = 32, // how deep unclosed spans nest on such a track
};

struct span {
    int64_t start, end;
    const struct mark *opening, *closing; // the second may be NULL
};

struct open_span {
    const struct span *span;
    int64_t end, earliest_end; // its own, and the least of it and those under it
    int64_t self;
};

struct track {
    struct span_context *context;
    const struct event *base;
    uint32_t metric;
    bool asynchronous, unordered;
    bool written_at_end; // its whole spans follow their children in the file
    bool loses_ends;     // it has more than MOST_UNCLOSED unclosed spans
    bool by_span;        // one sample a span
    bool by_stretch; // one for each stretch of time; with neither, as few as give the right sums
    VEC(struct span) spans;
    VEC(size_t) unended;
    VEC(struct open_span) open;
    id_vec frames;
    struct buf fields, label;
    int64_t now;
};

static uint64_t sortable(int64_t time) {
    return (uint64_t)time ^ (uint64_t)1 << 63;
}

// The position among the unended spans of the one that a mark ends, or their number.
static size_t find_ended(const struct track *t, const struct mark *mark) {
    size_t count = t->unended.len;
    bool names_a_span = mark->name < t->context->begun.len && t->context->begun.at[mark->name];
    if (!names_a_span)
        return count ? count - 1 : 0;
    for (size_t i = count; i-- && count - i < FURTHEST_MATCH;)
        if (t->spans.at[t->unended.at[i]].opening->name == mark->name)
            return i;
    return count;
}

static void end_span(struct track *t, const struct mark *mark) {
    size_t found = find_ended(t, mark), count = t->unended.len;
    if (!count || found == count) {
        t->context->unopened++;
        return;
    }
    t->spans.at[t->unended.at[found]].closing = mark;
    // On a thread whatever is inside ends too, if the marks' order shows what is inside.
    size_t last = t->asynchronous || t->unordered ? found + 1 : count;
    for (size_t i = found; i < last; i++)
        t->spans.at[t->unended.at[i]].end = mark->time;
    t->context->unclosed += last - found - 1;
    memmove(t->unended.at + found, t->unended.at + last, (count - last) * sizeof *t->unended.at);
    t->unended.len -= last - found;
}

static bool add_mark(struct track *t, const struct mark *mark) {
    if (mark->kind == MARK_END) {
        end_span(t, mark);
        return true;
    }
    return (mark->kind == MARK_WHOLE || vec_push(&t->unended, t->spans.len)) &&
           vec_push(&t->spans,
                    (struct span){mark->time,
                                  mark->kind == MARK_WHOLE ? mark->end : t->context->last_time,
                                  mark, NULL});
}

// Adds marks that share a time. Where their order in the file means nothing, an end belongs to
// what began earlier, unless it comes straight after a beginning.
static bool add_tied_marks(struct track *t, const struct mark *marks, struct keyed *tied,
                           size_t count) {
    const uint64_t added = UINT64_MAX;
    bool after_beginning = false;
    for (size_t i = 0, previous = 0; t->unordered && i < count; i++) {
        const struct mark *mark = &marks[tied[i].value];
        after_beginning =
            mark->kind == MARK_BEGIN || (after_beginning && tied[i].value == previous + 1);
        previous = tied[i].value;
        if (mark->kind == MARK_END && !after_beginning && find_ended(t, mark) < t->unended.len) {
            end_span(t, mark);
            tied[i].value = added;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (tied[i].value != added && !add_mark(t, &marks[tied[i].value]))
            return false;
    return true;
}

static bool pair_marks(struct track *t, const mark_vec *marks) {
    keyed_vec order = {0};
    bool ok = vec_extend(&order, marks->len);
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < order.len; i++) {
        const struct mark *mark = &marks->at[i];
        order.at[i] = (struct keyed){sortable(mark->time), i};
        if (mark->kind == MARK_WHOLE)
            continue; // these are often written when they end
        t->context->unordered += mark->time < latest;
        t->unordered |= mark->time < latest;
        latest = mark->time;
    }
    ok = ok && sort_keyed(&order);
    for (size_t first = 0, last; ok && first < order.len; first = last) {
        for (last = first + 1; last < order.len && order.at[last].key == order.at[first].key;)
            last++;
        ok = add_tied_marks(t, marks->at, order.at + first, last - first);
    }
    t->context->unclosed += t->unended.len;
    vec_free(&order);
    return ok;
}

static int compare_longest_first(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->opening, b->opening);
}

// The mark that was written when the span ended, or NULL if it never did.
static const struct mark *last_mark(const struct span *span) {
    return span->opening->kind == MARK_WHOLE ? span->opening : span->closing;
}

// Of equal spans that were written at their ends, the parent is the last.
static int compare_last_ended_first(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    if (a->end != b->end || (!last_mark(a) && !last_mark(b)))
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

int64_t spans_children_first(const mark_vec *marks) {
    int64_t votes = 0;
    const struct mark *previous = NULL;
    vec_each (mark, marks) {
        if (mark->kind != MARK_WHOLE)
            continue;
        if (previous)
            votes += surrounds(mark, previous) - surrounds(previous, mark);
        previous = mark;
    }
    return votes;
}

// Of spans that start together, the longest is the parent, unless the file's order has told.
static void order_ties(struct track *t) {
    const struct span *spans = t->spans.at;
    for (size_t first = 0, last; first < t->spans.len; first = last) {
        bool has_whole = false;
        for (last = first; last < t->spans.len && spans[last].start == spans[first].start; last++)
            has_whole |= spans[last].opening->kind == MARK_WHOLE;
        bool in_doubt = has_whole || t->asynchronous || t->unordered;
        if (last - first == 1 || !in_doubt)
            continue;
        bool by_ends = has_whole && t->written_at_end;
        qsort(t->spans.at + first, last - first, sizeof *t->spans.at,
              by_ends ? compare_last_ended_first : compare_longest_first);
    }
}

static bool emit(struct track *t, size_t open_count, int64_t time, int64_t ns) {
    struct event event = *t->base;
    event.name = STR(SPANS_METRIC);
    event.has |= HAS_TIME | HAS_WEIGHT;
    event.time = time;
    event.weight = ns * WEIGHT_ONE;
    event.stack = (struct stack){t->frames.at, t->base->stack.depth + open_count};
    event.fields = buf_str(&t->fields);
    return collector_add(t->context->collector, t->metric, &event);
}

static bool is_unclosed(const struct span *span) {
    return span->opening->kind == MARK_BEGIN && !span->closing;
}

static bool emit_span(struct track *t, size_t position) {
    const struct open_span *open = &t->open.at[position];
    const struct span *span = open->span;
    t->fields.len = 0;
    if (span->opening->fields) {
        field_add_number(&t->fields, STR("duration"),
                         ((is_unclosed(span) ? open->end : span->end) - span->start) * WEIGHT_ONE);
        buf_text(&t->fields, span->opening->fields);
        // tracing-chrome repeats the args at the end; a reader of events takes the last of a name.
        if (span->closing && strcmp(span->closing->fields, span->opening->fields) != 0)
            buf_text(&t->fields, span->closing->fields);
    }
    return !t->fields.failed && emit(t, position + 1, span->start, open->self);
}

static bool pass_time(struct track *t, int64_t until) {
    int64_t from = t->now;
    t->now = until;
    if (!t->open.len || until <= from)
        return true;
    vec_last(&t->open).self += until - from;
    if (!t->by_stretch)
        return true;
    collector_clip(t->context->collector, &from, &until);
    return until <= from || emit(t, t->open.len, from, until - from);
}

// The stacks of the spans from here up are about to change.
static bool emit_sums(struct track *t, size_t position) {
    for (size_t i = position; i < t->open.len; i++) {
        if (t->open.at[i].self && !emit(t, i + 1, t->now, t->open.at[i].self))
            return false;
        t->open.at[i].self = 0;
    }
    return true;
}

static bool close_earliest(struct track *t) {
    size_t position = t->open.len - 1;
    int64_t end = vec_last(&t->open).earliest_end;
    while (t->open.at[position].end != end)
        position--;
    if (!pass_time(t, end) ||
        !(t->by_span ? emit_span(t, position) : t->by_stretch || emit_sums(t, position)))
        return false;
    uint32_t *frames = t->frames.at + t->base->stack.depth;
    t->frames.len--;
    t->open.len--;
    for (size_t i = position; i < t->open.len; i++) {
        frames[i] = frames[i + 1];
        t->open.at[i] = t->open.at[i + 1];
        t->open.at[i].earliest_end =
            i ? MIN(t->open.at[i].end, t->open.at[i - 1].earliest_end) : t->open.at[i].end;
    }
    return true;
}

// A span of no length lies within one that ends at that moment, if its marks do.
static bool ends_before(const struct open_span *open, const struct span *next) {
    const struct span *outer = open->span;
    if (open->earliest_end != next->start)
        return open->earliest_end < next->start;
    return !(next->end == next->start && next->closing && outer->closing &&
             outer->opening < next->opening && next->closing < outer->closing);
}

// How many of the innermost open spans give way to a new unclosed one. It takes the place of an
// unclosed span of its name, unless a span with a known end lies between them.
static size_t count_displaced(const struct track *t, const struct span *next) {
    size_t depth = 0;
    while (depth < t->open.len) {
        const struct span *span = t->open.at[t->open.len - 1 - depth].span;
        if (!is_unclosed(span))
            break;
        depth++;
        if (span->opening->name == next->opening->name)
            return depth;
    }
    return depth >= DEEPEST_UNCLOSED ? 1 : 0;
}

static bool displace_unclosed(struct track *t, const struct span *next) {
    for (size_t count = count_displaced(t, next); count; count--) {
        vec_last(&t->open).end = next->start;
        vec_last(&t->open).earliest_end = next->start;
        t->context->displaced++;
        if (!close_earliest(t))
            return false;
    }
    return true;
}

// Pushes the span's name, with the value of --span-arg from either of its marks.
static bool push_frame(struct track *t, const struct span *span) {
    struct span_context *context = t->context;
    uint32_t name = span->opening->name;
    uint32_t arg = span->opening->arg;
    if (span->closing && span->closing->arg)
        arg = span->closing->arg;
    if (arg) {
        buf_set(&t->label, intern_key(&context->names, name));
        buf_char(&t->label, ' ');
        buf_add(&t->label, intern_key(&context->arg_values, arg - 1));
        return !t->label.failed &&
               collector_push_function(context->collector, &t->frames, buf_str(&t->label));
    }
    if (!vec_extend(&context->frames, (size_t)name + 1))
        return false;
    uint32_t *known = &context->frames.at[name];
    if (!*known) {
        struct frame frame = {.function = intern_key(&context->names, name)};
        *known = collector_frame(context->collector, &frame) + 1;
    }
    return *known && vec_push(&t->frames, *known - 1);
}

static bool open_next(struct track *t, const struct span *span) {
    while (t->open.len && ends_before(&vec_last(&t->open), span))
        if (!close_earliest(t))
            return false;
    if (t->loses_ends && is_unclosed(span) && !displace_unclosed(t, span))
        return false;
    if (!pass_time(t, span->start))
        return false;
    int64_t limit = t->open.len ? vec_last(&t->open).earliest_end : INT64_MAX;
    bool overlaps = span->end - ROUNDING_NS > limit && !is_unclosed(span);
    t->context->overlapping += overlaps;
    int64_t end = overlaps ? span->end : MIN(span->end, limit);
    if (t->frames.len >= MAX_DEPTH)
        return diag_fail(collector_diag(t->context->collector), "%s: " TOO_DEEP_TEXT,
                         collector_input_name(t->context->collector));
    return vec_push(&t->open, (struct open_span){span, end, MIN(end, limit), 0}) &&
           push_frame(t, span);
}

bool spans_emit(struct span_context *context, const mark_vec *marks, bool asynchronous,
                const struct event *base) {
    struct collector *c = context->collector;
    struct metric_spec spec = {.name = STR(SPANS_METRIC), .unit = STR("ns")};
    context->metric = collector_metric(c, &spec);
    struct track t = {.context = context,
                      .base = base,
                      .asynchronous = asynchronous,
                      .metric = context->metric,
                      .by_span = collector_grain(c) == GRAIN_SPANS,
                      .by_stretch = collector_grain(c) == GRAIN_STRETCHES};
    // A track that does not show how it was written is taken to be like the rest of the file.
    int64_t votes = spans_children_first(marks);
    t.written_at_end = (votes ? votes : context->children_first) > 0;
    uint64_t unclosed_before = context->unclosed;
    bool ok = pair_marks(&t, marks) && ids_append(&t.frames, base->stack.frames, base->stack.depth);
    t.loses_ends = context->unclosed - unclosed_before > MOST_UNCLOSED;
    order_ties(&t);
    for (size_t i = 0; ok && i < t.spans.len; i++)
        ok = open_next(&t, &t.spans.at[i]);
    while (ok && t.open.len)
        ok = close_earliest(&t);
    vec_free(&t.spans);
    vec_free(&t.unended);
    vec_free(&t.open);
    vec_free(&t.frames);
    buf_free(&t.fields);
    buf_free(&t.label);
    return ok;
}

static bool report(const struct span_context *context, uint64_t count, const char *noun,
                   const char *what) {
    const struct collector *c = context->collector;
    return !count || diag_loss(collector_diag(c), "%s: %" PRIu64 " %s%s %s",
                               collector_input_name(c), count, noun, plural(count), what);
}

bool spans_report(const struct span_context *context) {
    struct collector *c = context->collector;
    if (context->metric == NO_ID || !collector_uses(c, context->metric))
        return true;
    if (context->unordered)
        diag_warn(collector_diag(c), "%s: sorted %" PRIu64 " event%s that came out of order",
                  collector_input_name(c), context->unordered, plural(context->unordered));
    return report(context, context->unopened, "unbalanced end event",
                  "left out, for lack of a beginning") &&
           report(context, context->unclosed - context->displaced, "unclosed span",
                  "ended with the parent, or with the trace") &&
           report(context, context->displaced, "unclosed span",
                  "ended where another began, since too many were open to be nested") &&
           report(context, context->overlapping, "overlapping span",
                  "outlasted the parent; the time after that stands without it");
}
