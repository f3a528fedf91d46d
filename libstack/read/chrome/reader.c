// Chrome trace JSON and V8's .cpuprofile. Events may come in any order, so all spans are kept, at
// 32 bytes a mark, until the end.
#include "read/chrome/state.h"

#include "read/reader.h"

static bool name_mark(struct chrome *s, const struct trace_event *event, struct mark *mark) {
    mark->name = NO_ID;
    if (mark->kind == MARK_END && event->name.len <= strlen("\"\""))
        return true;
    mark->name = name_intern(&s->spans.names, json_text(event->name, &s->scratch));
    if (mark->name == NO_ID || !vec_extend(&s->spans.begun, (size_t)mark->name + 1))
        return false;
    s->spans.begun.at[mark->name] |= mark->kind != MARK_END;
    return true;
}

static bool add_mark(struct chrome *s, const struct trace_event *event, enum mark_kind kind,
                     enum track_kind track_kind, int64_t time) {
    struct mark mark = {.time = time, .end = time, .kind = kind};
    if (kind == MARK_WHOLE && !event->duration.len) {
        mark.kind = MARK_BEGIN; // Chrome writes it so if it had not ended
    } else if (kind == MARK_WHOLE) {
        int64_t duration;
        if (!json_scaled(event->duration, 3, &duration) || duration < 0 ||
            time + duration > INT64_MAX / 2)
            return damage_note(&s->damage, event->line, "the span's dur is not a length of time");
        mark.end += duration;
    }
    s->damage.good++;
    s->first_time = MIN(s->first_time, time);
    s->spans.last_time = MAX(s->spans.last_time, mark.end);
    if (!name_mark(s, event, &mark) ||
        (collector_needs_fields(s->collector) && !(mark.fields = chrome_fields(s, event))))
        return false;
    if (collector_reading(s->collector)->span_arg && !chrome_span_arg(s, event, &mark))
        return false;
    struct track *track = chrome_track(s, event, track_kind);
    return track && vec_push(&track->marks, mark);
}

static bool add_metadata(struct chrome *s, const struct trace_event *event) {
    bool names_thread = str_is(event->name, "\"thread_name\"");
    struct str name = json_get(event->args, "name");
    if ((!names_thread && !str_is(event->name, "\"process_name\"")) || name.len <= strlen("\"\""))
        return true;
    uint32_t owner = names_thread ? chrome_thread(s, event) : chrome_owner(s, NO_ID, event->pid);
    return owner != NO_ID && (s->owners.at[owner].name = name_intern(
                                  &s->spans.names, json_text(name, &s->scratch))) != NO_ID;
}

// A Profile event, on the profiled thread, is followed by ProfileChunks from another.
static bool add_profile_part(struct chrome *s, const struct trace_event *event) {
    struct track *track = chrome_track(s, event, TRACK_PROFILE);
    if (!track || (!track->profile && !(track->profile = calloc(1, sizeof *track->profile))))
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

static bool visit_event(void *context, const struct trace_event *event) {
    struct chrome *s = context;
    char phase = event->phase;
    if (phase == 'M')
        return add_metadata(s, event);
    bool profiles = str_is(event->name, "\"Profile\"") || str_is(event->name, "\"ProfileChunk\"") ||
                    str_is(event->name, "\"CpuProfile\"");
    if (profiles && is_one_of(phase, "PI"))
        return add_profile_part(s, event);
    if (is_llvm_total(event))
        return true;
    if (phase == 'P' && event->frame.len && !chrome_add_sample(s, event))
        return false;
    int64_t time;
    bool timed = json_scaled(event->time, 3, &time);
    if (!is_one_of(phase, "BEXbeSF")) {
        if (timed)
            s->spans.last_time = MAX(s->spans.last_time, time);
        return true;
    }
    if (!timed)
        return damage_note(&s->damage, event->line,
                           event->time.len
                               ? "the span's ts is no number of microseconds, or too large"
                               : "the span's event has no ts");
    enum mark_kind kind = phase == 'X'              ? MARK_WHOLE
                          : is_one_of(phase, "BbS") ? MARK_BEGIN
                                                    : MARK_END;
    return add_mark(s, event, kind, is_one_of(phase, "BEX") ? TRACK_THREAD : TRACK_ASYNC, time);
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
static bool emit_all(struct chrome *s, bool is_trace) {
    struct collector *c = s->collector;
    collector_explain_empty(c, why_empty(s, is_trace));
    if (!is_trace && !s->frames.len)
        return !s->alone.nodes.len || cpuprofile_emit(&s->alone, c, &(struct event){0});
    if (s->damage.good)
        collector_set_first_time(c, s->first_time);
    vec_each (track, &s->tracks)
        s->spans.children_first += spans_children_first(&track->marks);
    if (collector_reading(c)->span_arg && !s->spans.arg_values.keys.len)
        diag_warn(collector_diag(c),
                  "%s: no span has the arg %s; --events shows the args that there are",
                  collector_input_name(c), collector_reading(c)->span_arg);
    id_vec roots = {0};
    bool ok = chrome_join_tracks(s);
    for (int profiles = 0; profiles < 2; profiles++)
        vec_each (track, &s->tracks)
            ok = ok && ((track->kind == TRACK_PROFILE) != profiles || emit_track(s, track, &roots));
    vec_free(&roots);
    ok = ok && chrome_emit_samples(s);
    return ok && spans_report(&s->spans);
}

static void release(struct chrome *s) {
    vec_each (track, &s->tracks) {
        vec_free(&track->marks);
        if (track->profile)
            cpuprofile_free(track->profile);
        free(track->profile);
    }
    vec_free(&s->tracks);
    vec_free(&s->owners);
    vec_free(&s->spans.begun);
    intern_free(&s->spans.names);
    vec_free(&s->spans.frames);
    intern_free(&s->owner_keys);
    intern_free(&s->track_keys);
    vec_free(&s->key_tracks);
    intern_free(&s->shared_ids);
    intern_free(&s->spans.arg_values);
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
    static const struct trace_visitor visitor = {.event = visit_event, .member = visit_member};
    struct chrome s = {.collector = collector,
                       .damage.in = in,
                       .spans = {.collector = collector, .metric = NO_ID, .last_time = INT64_MIN},
                       .first_time = INT64_MAX};
    struct trace_summary summary;
    bool ok = trace_walk(in, &visitor, &s, &summary) && !s.scratch.failed &&
              damage_report(&s.damage, "spans need ts, in microseconds") &&
              emit_all(&s, summary.has_events);
    release(&s);
    return ok;
}

const struct reader chrome_reader = {.read = read_json};
