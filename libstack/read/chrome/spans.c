// Each moment is charged to the spans that are open then, in the order of their starts. Spans that
// overlap without nesting thus lose no time and count none twice.
#include "read/chrome/spans.h"

#include <assert.h>

#define SPANS_METRIC "spans"

enum {
    ROUNDING_NS = 1, // by which a child may outlast its parent, since times are rounded
    // A track with more unclosed spans than this has lost its ends; it was not merely interrupted.
    MOST_UNCLOSED = 256,
    DEEPEST_UNCLOSED = 32, // how deep unclosed spans nest on such a track
};

struct open_span {
    const struct span *span;
    int64_t end;
    int64_t earliest_end; // the least of its own end and those of the spans around it
    int64_t self;         // the time in which it was innermost, and which is not yet handed on
};

// A walk through one track's time.
struct sweep {
    struct span_context *context;
    const struct event *base;
    enum grain grain;
    bool loses_ends; // the track has more than MOST_UNCLOSED unclosed spans
    int64_t now;
    VEC(struct open_span) open; // outermost first
    id_vec frames;              // the base's stack, and then a frame for each open span
    struct buf fields;
    struct buf label;
};

void span_context_init(struct span_context *context, struct collector *collector) {
    *context = (struct span_context){
        .collector = collector, .metric = NO_ID, .hints.last_time = INT64_MIN};
}

void span_context_free(struct span_context *context) {
    vec_free(&context->hints.begun);
    intern_free(&context->names);
    vec_free(&context->frames);
    intern_free(&context->details);
    intern_free(&context->detail_texts);
}

// Hands on `ns` for the stack of the outermost `open_count` spans.
static bool emit(struct sweep *s, size_t open_count, int64_t time, int64_t ns) {
    struct event event = *s->base;
    event.name = STR(SPANS_METRIC);
    event.has |= HAS_TIME | HAS_WEIGHT;
    event.time = time;
    event.weight = ns * WEIGHT_ONE;
    event.stack = (struct stack){s->frames.at, s->base->stack.depth + open_count};
    event.fields = buf_str(&s->fields);
    return collector_add(s->context->collector, s->context->metric, &event);
}

static bool is_unclosed(const struct span *span) {
    return span->opening->kind == MARK_BEGIN && !span->closing;
}

static void add_span_fields(struct buf *fields, const struct open_span *open) {
    const struct span *span = open->span;
    int64_t end = is_unclosed(span) ? open->end : span->end;
    field_add_number(fields, STR("duration"), (end - span->start) * WEIGHT_ONE);
    buf_text(fields, span->opening->fields);
    // tracing-chrome repeats the args at the end; a reader of events takes the last of a name.
    if (span->closing && strcmp(span->closing->fields, span->opening->fields) != 0)
        buf_text(fields, span->closing->fields);
}

static bool emit_span(struct sweep *s, size_t position) {
    const struct open_span *open = &s->open.at[position];
    s->fields.len = 0;
    if (open->span->opening->fields)
        add_span_fields(&s->fields, open);
    if (s->fields.failed)
        return false;
    return emit(s, position + 1, open->span->start, open->self);
}

// Charges the time until then to the innermost open span.
static bool pass_time(struct sweep *s, int64_t until) {
    int64_t from = s->now;
    s->now = until;
    if (!s->open.len || until <= from)
        return true;
    vec_last(&s->open).self += until - from;
    if (s->grain != GRAIN_STRETCHES)
        return true;
    collector_clip(s->context->collector, &from, &until);
    if (until <= from)
        return true;
    return emit(s, s->open.len, from, until - from);
}

// The stacks of the spans from here up are about to change.
static bool emit_sums(struct sweep *s, size_t position) {
    for (size_t i = position; i < s->open.len; i++) {
        if (s->open.at[i].self && !emit(s, i + 1, s->now, s->open.at[i].self))
            return false;
        s->open.at[i].self = 0;
    }
    return true;
}

static void remove_open(struct sweep *s, size_t position) {
    uint32_t *frames = s->frames.at + s->base->stack.depth;
    struct open_span *open = s->open.at;
    s->frames.len--;
    s->open.len--;
    for (size_t i = position; i < s->open.len; i++) {
        frames[i] = frames[i + 1];
        open[i] = open[i + 1];
        open[i].earliest_end = open[i].end;
        if (i > 0)
            open[i].earliest_end = MIN(open[i].end, open[i - 1].earliest_end);
    }
}

// Closes the open span that ends first, which need not be the innermost.
static bool close_earliest(struct sweep *s) {
    assert(s->open.len > 0);
    size_t position = s->open.len - 1;
    int64_t end = vec_last(&s->open).earliest_end;
    while (s->open.at[position].end != end)
        position--;
    if (!pass_time(s, end))
        return false;
    if (s->grain == GRAIN_SPANS && !emit_span(s, position))
        return false;
    if (s->grain == GRAIN_SUMS && !emit_sums(s, position))
        return false;
    remove_open(s, position);
    return true;
}

// Returns whether both spans have two marks, and the file has those of one between the other's.
static bool is_written_within(const struct span *inner, const struct span *outer) {
    if (!inner->closing || !outer->closing)
        return false;
    return outer->opening < inner->opening && inner->closing < outer->closing;
}

// A span of no length lies within one that ends at that moment, if its marks do.
static bool ends_before(const struct open_span *open, const struct span *next) {
    if (open->earliest_end != next->start)
        return open->earliest_end < next->start;
    if (next->end != next->start)
        return true;
    return !is_written_within(next, open->span);
}

// How many of the innermost open spans give way to a new unclosed one. It takes the place of an
// unclosed span of its name, unless a span with a known end lies between them.
static size_t count_displaced(const struct sweep *s, const struct span *next) {
    size_t depth = 0;
    while (depth < s->open.len) {
        const struct span *span = s->open.at[s->open.len - 1 - depth].span;
        if (!is_unclosed(span))
            break;
        depth++;
        if (span->opening->name == next->opening->name)
            return depth;
    }
    return depth >= DEEPEST_UNCLOSED ? 1 : 0;
}

static bool displace_unclosed(struct sweep *s, const struct span *next) {
    for (size_t count = count_displaced(s, next); count; count--) {
        vec_last(&s->open).end = next->start;
        vec_last(&s->open).earliest_end = next->start;
        s->context->displaced++;
        if (!close_earliest(s))
            return false;
    }
    return true;
}

static struct span_detail detail_of(const struct span_context *context, const struct mark *mark) {
    struct span_detail detail = {.arg = NO_ID, .file = NO_ID};
    if (mark && mark->detail)
        memcpy(&detail, intern_key(&context->details, mark->detail - 1U).ptr, sizeof detail);
    return detail;
}

// The place is where the span began, and the value of --span-arg is the latest.
static bool push_detailed_frame(struct sweep *s, const struct span *span) {
    const struct span_context *context = s->context;
    struct span_detail detail = detail_of(context, span->opening);
    struct span_detail at_end = detail_of(context, span->closing);
    if (at_end.arg != NO_ID)
        detail.arg = at_end.arg;

    buf_set(&s->label, intern_key(&context->names, span->opening->name));
    if (detail.arg != NO_ID) {
        buf_char(&s->label, ' ');
        buf_add(&s->label, intern_key(&context->detail_texts, detail.arg));
    }
    if (s->label.failed)
        return false;
    struct frame frame = {.function = buf_str(&s->label), .line = detail.line};
    if (detail.file != NO_ID)
        frame.file = intern_key(&context->detail_texts, detail.file);
    return collector_push(context->collector, &s->frames, &frame);
}

// Most frames are only a name, so the collector is asked about each of those just once.
static bool push_frame(struct sweep *s, const struct span *span) {
    bool has_detail_at_end = span->closing && span->closing->detail;
    if (span->opening->detail || has_detail_at_end)
        return push_detailed_frame(s, span);

    struct span_context *context = s->context;
    uint32_t name = span->opening->name;
    if (!vec_extend(&context->frames, (size_t)name + 1))
        return false;
    if (!context->frames.at[name]) {
        struct frame frame = {.function = intern_key(&context->names, name)};
        uint32_t id = collector_frame(context->collector, &frame);
        if (id == NO_ID)
            return false;
        context->frames.at[name] = id + 1;
    }
    return vec_push(&s->frames, context->frames.at[name] - 1);
}

static bool push_open(struct sweep *s, const struct span *span) {
    const struct collector *c = s->context->collector;
    if (s->frames.len >= MAX_DEPTH)
        return diag_fail(collector_diag(c), "%s: " TOO_DEEP_TEXT, collector_input_name(c));

    int64_t limit = INT64_MAX;
    if (s->open.len)
        limit = vec_last(&s->open).earliest_end;
    int64_t earliest_end = MIN(span->end, limit);
    struct open_span open = {.span = span, .end = earliest_end, .earliest_end = earliest_end};
    bool outlasts_parent = span->end - ROUNDING_NS > limit && !is_unclosed(span);
    if (outlasts_parent) {
        s->context->overlapping++;
        open.end = span->end;
    }
    return vec_push(&s->open, open) && push_frame(s, span);
}

static bool open_next(struct sweep *s, const struct span *span) {
    while (s->open.len && ends_before(&vec_last(&s->open), span))
        if (!close_earliest(s))
            return false;
    bool may_displace = s->loses_ends && is_unclosed(span);
    if (may_displace && !displace_unclosed(s, span))
        return false;
    return pass_time(s, span->start) && push_open(s, span);
}

static bool sweep_spans(struct sweep *s, const struct span_list *list) {
    s->context->unordered += list->unordered;
    s->context->unopened += list->unopened;
    s->context->unclosed += list->unclosed;
    s->loses_ends = list->unclosed > MOST_UNCLOSED;
    if (!ids_append(&s->frames, s->base->stack.frames, s->base->stack.depth))
        return false;
    vec_each (span, &list->spans)
        if (!open_next(s, span))
            return false;
    while (s->open.len)
        if (!close_earliest(s))
            return false;
    return true;
}

bool spans_emit(struct span_context *context, const mark_vec *marks, bool asynchronous,
                const struct event *base) {
    struct metric_spec spec = {.name = STR(SPANS_METRIC), .unit = STR("ns")};
    context->metric = collector_metric(context->collector, &spec);
    if (context->metric == NO_ID)
        return false;
    struct span_list list = {0};
    struct sweep s = {
        .context = context, .base = base, .grain = collector_grain(context->collector)};
    bool ok = marks_pair(marks, asynchronous, &context->hints, &list) && sweep_spans(&s, &list);
    vec_free(&list.spans);
    vec_free(&s.open);
    vec_free(&s.frames);
    buf_free(&s.fields);
    buf_free(&s.label);
    return ok;
}

static bool report(const struct span_context *context, uint64_t count, const char *noun,
                   const char *what) {
    if (!count)
        return true;
    const struct collector *c = context->collector;
    return diag_loss(collector_diag(c), "%s: %" PRIu64 " %s%s %s", collector_input_name(c), count,
                     noun, plural(count), what);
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
