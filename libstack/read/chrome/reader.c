// Chrome trace JSON and V8's .cpuprofile. Events may come in any order, so all spans are kept, at
// 32 bytes a mark, until the end.
#include "read/chrome/state.h"

#include "read/reader.h"

// Returns whether a raw value is missing, or is the empty string.
static bool is_empty_text(struct str value) {
    return value.len <= strlen("\"\"");
}

static bool name_mark(struct chrome *s, const struct trace_event *event, struct mark *mark) {
    mark->name = NO_ID;
    if (mark->kind == MARK_END && is_empty_text(event->name))
        return true;
    mark->name = name_intern(&s->spans.names, json_text(event->name, &s->scratch));
    if (mark->name == NO_ID)
        return false;
    if (!vec_extend(&s->spans.hints.begun, (size_t)mark->name + 1))
        return false;
    if (mark->kind != MARK_END)
        s->spans.hints.begun.at[mark->name] = true;
    return true;
}

// Returns whether the event's dur is a length of time, and if so moves the mark's end by it.
static bool read_duration(const struct trace_event *event, struct mark *mark) {
    int64_t duration;
    if (!json_scaled(event->duration, US_TO_NS, &duration))
        return false;
    if (duration < 0 || mark->time + duration > INT64_MAX / 2)
        return false;
    mark->end += duration;
    return true;
}

static bool add_mark(struct chrome *s, const struct trace_event *event, enum mark_kind kind,
                     enum track_kind track_kind) {
    if (!event->time.len)
        return damage_note(&s->damage, event->line, "the span's event has no ts");
    int64_t time;
    if (!json_scaled(event->time, US_TO_NS, &time))
        return damage_note(&s->damage, event->line,
                           "the span's ts is no number of microseconds, or too large");
    struct mark mark = {.time = time, .end = time, .kind = kind};
    if (kind == MARK_WHOLE && !event->duration.len)
        mark.kind = MARK_BEGIN; // Chrome writes it so if it had not ended.
    if (mark.kind == MARK_WHOLE && !read_duration(event, &mark))
        return damage_note(&s->damage, event->line, "the span's dur is not a length of time");
    s->damage.good++;
    s->first_time = MIN(s->first_time, time);
    s->spans.hints.last_time = MAX(s->spans.hints.last_time, mark.end);

    if (!name_mark(s, event, &mark))
        return false;
    if (s->needs_fields) {
        mark.fields = chrome_fields(s, event);
        if (!mark.fields)
            return false;
    }
    if (s->needs_details && !chrome_add_detail(s, event, &mark))
        return false;
    struct track *track = chrome_track(s, event, track_kind);
    if (!track)
        return false;
    return vec_push(&track->marks, mark);
}

static bool add_metadata(struct chrome *s, const struct trace_event *event) {
    struct str name = json_get(event->args, "name");
    if (is_empty_text(name))
        return true;
    uint32_t owner;
    if (str_is(event->name, "\"thread_name\""))
        owner = chrome_thread(s, event);
    else if (str_is(event->name, "\"process_name\""))
        owner = chrome_owner(s, NO_ID, event->pid);
    else
        return true;
    if (owner == NO_ID)
        return false;
    s->owners.at[owner].name = name_intern(&s->spans.names, json_text(name, &s->scratch));
    return s->owners.at[owner].name != NO_ID;
}

static bool is_profile_part(const struct trace_event *event) {
    if (event->phase != 'P' && event->phase != 'I')
        return false;
    return str_is(event->name, "\"Profile\"") || str_is(event->name, "\"ProfileChunk\"") ||
           str_is(event->name, "\"CpuProfile\"");
}

// A Profile event, on the profiled thread, is followed by ProfileChunks from another.
static bool add_profile_part(struct chrome *s, const struct trace_event *event) {
    struct track *track = chrome_track(s, event, TRACK_PROFILE);
    if (!track)
        return false;
    if (!track->profile)
        track->profile = calloc(1, sizeof *track->profile);
    if (!track->profile)
        return false;
    if (str_is(event->name, "\"Profile\"")) {
        track->started = true;
        track->thread = chrome_thread(s, event);
        if (track->thread == NO_ID)
            return false;
    }
    return cpuprofile_add_object(track->profile, s->collector, json_get(event->args, "data"));
}

// LLVM ends its trace with the sum for each name, as a span on a thread that never existed.
static bool is_llvm_total(const struct trace_event *event) {
    if (event->phase != 'X' || !str_starts(event->name, "\"Total "))
        return false;
    return json_get(event->args, "count").len && json_get(event->args, "avg ms").len;
}

// An event that is no span still shows how long the trace went on.
static bool add_other_event(struct chrome *s, const struct trace_event *event) {
    int64_t time;
    if (json_scaled(event->time, US_TO_NS, &time))
        s->spans.hints.last_time = MAX(s->spans.hints.last_time, time);
    if (event->phase == 'P' && event->frame.len)
        return chrome_add_sample(s, event);
    return true;
}

static bool visit_event(void *context, const struct trace_event *event) {
    struct chrome *s = context;
    if (is_profile_part(event))
        return add_profile_part(s, event);
    if (is_llvm_total(event))
        return true;
    switch (event->phase) {
    case 'M':
        return add_metadata(s, event);
    case 'B':
        return add_mark(s, event, MARK_BEGIN, TRACK_THREAD);
    case 'E':
        return add_mark(s, event, MARK_END, TRACK_THREAD);
    case 'X':
        return add_mark(s, event, MARK_WHOLE, TRACK_THREAD);
    case 'b':
    case 'S':
        return add_mark(s, event, MARK_BEGIN, TRACK_ASYNC);
    case 'e':
    case 'F':
        return add_mark(s, event, MARK_END, TRACK_ASYNC);
    default:
        return add_other_event(s, event);
    }
}

static bool visit_member(void *context, struct str key, struct str value) {
    struct chrome *s = context;
    if (str_is(key, "stackFrames"))
        return chrome_add_frames(s, value);
    // A CPU profile has samples too, but they are numbers.
    struct json list = json_inside(value, '[');
    if (str_is(key, "samples") && json_peek(&list) == '{')
        return chrome_add_samples(s, value);
    return cpuprofile_add_member(&s->alone, s->collector, key, value);
}

static bool emit_track(struct chrome *s, const struct track *track, id_vec *roots) {
    struct event base;
    if (!chrome_base_event(s, track->thread, roots, &base))
        return false;
    if (track->profile)
        return cpuprofile_emit(track->profile, s->collector, &base);
    return spans_emit(&s->spans, &track->marks, track->kind == TRACK_ASYNC, &base);
}

static const char *why_empty(const struct chrome *s, bool is_trace) {
    if (is_trace)
        return "the trace has no spans and no CPU profile; trace2counters reads its counters";
    if (s->alone.nodes.len)
        return "the CPU profile has no samples and timeDeltas; record it again, for longer";
    return "this JSON has neither traceEvents nor a CPU profile's nodes and samples";
}

// Spans go first, which makes them the default.
static bool emit_tracks(struct chrome *s, id_vec *roots) {
    vec_each (track, &s->tracks)
        if (track->kind != TRACK_PROFILE && !emit_track(s, track, roots))
            return false;
    vec_each (track, &s->tracks)
        if (track->kind == TRACK_PROFILE && !emit_track(s, track, roots))
            return false;
    return true;
}

static bool emit_trace(struct chrome *s) {
    struct collector *c = s->collector;
    if (s->damage.good)
        collector_set_first_time(c, s->first_time);
    vec_each (track, &s->tracks)
        s->spans.hints.children_first += marks_children_first(&track->marks);
    const char *span_arg = collector_reading(c)->span_arg;
    if (span_arg && !s->spans.has_span_arg)
        diag_warn(collector_diag(c),
                  "%s: no span has the arg %s; --events shows the args that there are",
                  collector_input_name(c), span_arg);
    id_vec roots = {0};
    bool ok = chrome_join_tracks(s) && emit_tracks(s, &roots);
    vec_free(&roots);
    if (!ok)
        return false;
    return chrome_emit_samples(s) && spans_report(&s->spans);
}

static bool read_and_emit(struct chrome *s, struct input *in) {
    static const struct trace_visitor visitor = {.event = visit_event, .member = visit_member};
    struct trace_summary summary;
    if (!trace_walk(in, &visitor, s, &summary) || s->scratch.failed)
        return false;
    if (!damage_report(&s->damage, "spans need ts, in microseconds"))
        return false;
    collector_explain_empty(s->collector, why_empty(s, summary.has_events));
    if (summary.has_events || s->frames.len)
        return emit_trace(s);
    if (s->alone.nodes.len)
        return cpuprofile_emit(&s->alone, s->collector, &(struct event){0});
    return true;
}

static void chrome_init(struct chrome *s, struct input *in, struct collector *c) {
    *s = (struct chrome){.collector = c, .damage.in = in, .first_time = INT64_MAX};
    s->needs_fields = collector_needs_fields(c);
    s->needs_details = collector_reading(c)->span_arg || collector_needs_lines(c);
    span_context_init(&s->spans, c);
}

static void chrome_free(struct chrome *s) {
    vec_each (track, &s->tracks) {
        vec_free(&track->marks);
        if (track->profile)
            cpuprofile_free(track->profile);
        free(track->profile);
    }
    vec_free(&s->tracks);
    vec_free(&s->owners);
    span_context_free(&s->spans);
    intern_free(&s->owner_keys);
    intern_free(&s->track_keys);
    vec_free(&s->key_tracks);
    intern_free(&s->shared_ids);
    intern_free(&s->frame_keys);
    vec_free(&s->frames);
    intern_free(&s->sample_texts);
    vec_free(&s->samples);
    cpuprofile_free(&s->alone);
    arena_free(&s->texts);
    buf_free(&s->key);
    buf_free(&s->scratch);
    buf_free(&s->fields);
}

static bool read_json(struct input *in, struct collector *collector) {
    struct chrome s;
    chrome_init(&s, in, collector);
    bool ok = read_and_emit(&s, in);
    chrome_free(&s);
    return ok;
}

const struct reader chrome_reader = {.read = read_json};
