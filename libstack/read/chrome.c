// Chrome trace JSON and V8's .cpuprofile. Events may come in any order, so all spans are kept, at
// 32 bytes a mark, until the end.
#include "base/damage.h"
#include "read/cpuprofile.h"
#include "read/reader.h"
#include "read/spans.h"
#include "syntax/trace.h"

enum { DEEPEST_ARGS = 4 };

// A process or a thread.
struct owner {
    uint32_t process; // NO_ID for a process
    uint32_t name;    // NO_ID until metadata gives one
    struct str id;    // its pid or tid
};

// A thread's own spans, one tree of asynchronous spans, or one CPU profile.
struct track {
    uint32_t thread;
    char kind; // 'B', 'b' or 'P'
    mark_vec marks;
    struct cpuprofile *profile;
};

struct state {
    struct collector *collector;
    struct damage damage;
    struct span_context spans;
    int64_t first_time;
    struct intern owner_keys, track_keys;
    VEC(struct owner) owners;
    size_t process_count;
    VEC(struct track) tracks;
    size_t latest_track;
    struct cpuprofile alone; // from the members of the outer object
    struct arena texts;
    struct buf key, scratch, fields;
};

static bool sniff(struct str head) {
    head = str_trim(head);
    bool is_array = false;
    for (; str_eat(&head, "["); head = str_trim(head))
        is_array = true;
    if (!str_eat(&head, "{"))
        return is_array && (!head.len || str_is(head, "]"));
    return is_one_of(str_at(str_trim(head), 0), "\"}");
}

// A pid may be 1 in one event and "1" in another.
static uint32_t find_owner(struct state *s, uint32_t process, struct str raw_id) {
    buf_set(&s->key, STR_OBJECT(process));
    buf_add(&s->key, json_text(raw_id, &s->scratch));
    uint32_t id = s->key.failed ? NO_ID : intern_add(&s->owner_keys, buf_str(&s->key));
    if (id != s->owners.len)
        return id;
    s->process_count += process == NO_ID;
    return vec_push(&s->owners,
                    (struct owner){process, NO_ID,
                                   str_from(intern_key(&s->owner_keys, id), sizeof process)})
               ? id
               : NO_ID;
}

static uint32_t find_thread(struct state *s, const struct trace_event *event) {
    uint32_t process = find_owner(s, NO_ID, event->pid);
    return process == NO_ID ? NO_ID : find_owner(s, process, event->tid);
}

static struct track *find_track(struct state *s, const struct trace_event *event, char kind) {
    if (kind == 'B' && s->tracks.len && s->tracks.at[s->latest_track].kind == kind) {
        // Events come in runs from one thread.
        const struct owner *thread = &s->owners.at[s->tracks.at[s->latest_track].thread];
        if (str_eq(thread->id, event->tid) && str_eq(s->owners.at[thread->process].id, event->pid))
            return &s->tracks.at[s->latest_track];
    }
    buf_set(&s->key, STR_OBJECT(kind));
    if (kind != 'b' || !json_get(event->id, "global").len)
        buf_add(&s->key, json_text(event->pid, &s->scratch));
    buf_char(&s->key, '\0');
    buf_add(&s->key, json_text(kind == 'B' ? event->tid : event->id, &s->scratch));
    // Chrome's ids are strings, unique within a category; tracing-chrome's are numbers that a
    // tree shares across categories.
    if (kind == 'b' && !is_digit(str_at(event->id, 0)))
        buf_add(&s->key, event->category);
    uint32_t id = s->key.failed ? NO_ID : intern_add(&s->track_keys, buf_str(&s->key));
    if (id == NO_ID)
        return NULL;
    if (id < s->tracks.len)
        return &s->tracks.at[s->latest_track = id];
    uint32_t thread = find_thread(s, event);
    return thread != NO_ID && vec_push(&s->tracks, (struct track){.thread = thread, .kind = kind})
               ? &vec_last(&s->tracks)
               : NULL;
}

// Nested objects give names such as data.url. s->key holds the name so far.
static void add_args(struct state *s, struct str object, int depth) {
    struct json members = json_inside(object, '{');
    size_t length = s->key.len;
    for (struct str key, value; json_member(&members, &key, &value); s->key.len = length) {
        if (length)
            buf_char(&s->key, '.');
        else if (str_is(key, "name") || str_is(key, "cat") || str_is(key, "duration"))
            buf_text(&s->key, "arg_");
        buf_add(&s->key, json_unescape(key, &s->scratch));
        struct str text = json_text(value, &s->scratch);
        if (text.len > 1 && text.ptr[0] == '"' && str_last(text) == '"')
            text = (struct str){text.ptr + 1, text.len - 2}; // Rust's Debug
        if (value.ptr[0] == '{' && depth < DEEPEST_ARGS)
            add_args(s, value, depth + 1);
        else
            field_add(&s->fields, buf_str(&s->key), text);
    }
}

static const char *keep_fields(struct state *s, const struct trace_event *event) {
    s->fields.len = s->key.len = 0;
    if (event->name.len)
        field_add(&s->fields, STR("name"), json_text(event->name, &s->scratch));
    if (event->category.len)
        field_add(&s->fields, STR("cat"), json_text(event->category, &s->scratch));
    add_args(s, event->args, 1);
    for (size_t i = 0; i < s->fields.len; i++)
        if (!s->fields.ptr[i])
            s->fields.ptr[i] = '?';
    return s->fields.failed || s->key.failed ? NULL : arena_copy(&s->texts, buf_str(&s->fields));
}

static bool name_mark(struct state *s, const struct trace_event *event, struct mark *mark) {
    mark->name = NO_ID;
    if (mark->kind == MARK_END && event->name.len <= strlen("\"\""))
        return true;
    mark->name = name_intern(&s->collector->profile->names, json_text(event->name, &s->scratch));
    if (mark->name == NO_ID || !vec_extend(&s->spans.begun, (size_t)mark->name + 1))
        return false;
    s->spans.begun.at[mark->name] |= mark->kind != MARK_END;
    return true;
}

static bool add_mark(struct state *s, const struct trace_event *event, enum mark_kind kind,
                     char track_kind, int64_t time) {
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
        (s->collector->events && !(mark.fields = keep_fields(s, event))))
        return false;
    struct track *track = find_track(s, event, track_kind);
    return track && vec_push(&track->marks, mark);
}

static bool add_metadata(struct state *s, const struct trace_event *event) {
    bool names_thread = str_is(event->name, "\"thread_name\"");
    struct str name = json_get(event->args, "name");
    if ((!names_thread && !str_is(event->name, "\"process_name\"")) || name.len <= strlen("\"\""))
        return true;
    uint32_t owner = names_thread ? find_thread(s, event) : find_owner(s, NO_ID, event->pid);
    return owner != NO_ID &&
           (s->owners.at[owner].name =
                name_intern(&s->collector->profile->names, json_text(name, &s->scratch))) != NO_ID;
}

// A Profile event, on the profiled thread, is followed by ProfileChunks from another.
static bool add_profile_part(struct state *s, const struct trace_event *event) {
    struct trace_event keyed = *event;
    if (!keyed.id.len)
        keyed.id = event->time;
    struct track *track = find_track(s, &keyed, 'P');
    if (!track || (!track->profile && !(track->profile = calloc(1, sizeof *track->profile))))
        return false;
    if (str_is(event->name, "\"Profile\"") && (track->thread = find_thread(s, event)) == NO_ID)
        return false;
    return cpuprofile_add_object(track->profile, s->collector, json_get(event->args, "data"));
}

static bool visit_event(void *context, const struct trace_event *event) {
    struct state *s = context;
    char phase = event->phase;
    if (phase == 'M')
        return add_metadata(s, event);
    bool profiles = str_is(event->name, "\"Profile\"") || str_is(event->name, "\"ProfileChunk\"") ||
                    str_is(event->name, "\"CpuProfile\"");
    if (profiles && is_one_of(phase, "PI"))
        return add_profile_part(s, event);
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
    return add_mark(s, event, kind, is_one_of(phase, "BEX") ? 'B' : 'b', time);
}

static bool visit_member(void *context, struct str key, struct str value) {
    struct state *s = context;
    return cpuprofile_add_member(&s->alone, s->collector, key, value);
}

static bool push_owner(struct state *s, const struct owner *owner, id_vec *frames) {
    const struct naming *naming = &s->collector->options->naming;
    bool is_process = owner->process == NO_ID,
         wants_id = naming->tid || (naming->pid && is_process);
    if (owner->name != NO_ID && (!wants_id || !owner->id.len))
        return vec_push(frames, owner->name);
    if (!owner->id.len || (is_process && s->process_count == 1 && !wants_id))
        return true;
    s->scratch.len = 0;
    if (owner->name == NO_ID)
        buf_text(&s->scratch, is_process ? "pid " : "tid ");
    else
        buf_printf(&s->scratch, "%s-", profile_name(s->collector->profile, owner->name).ptr);
    buf_add(&s->scratch, owner->id);
    return !s->scratch.failed &&
           name_push(&s->collector->profile->names, frames, buf_str(&s->scratch));
}

static bool emit_track(struct state *s, const struct track *track, id_vec *roots) {
    const struct owner *thread = &s->owners.at[track->thread],
                       *process = &s->owners.at[thread->process];
    struct event base = {0};
    roots->len = 0;
    if (!s->collector->options->naming.no_comm &&
        (!push_owner(s, process, roots) || !push_owner(s, thread, roots)))
        return false;
    base.stack = stack_of(roots);
    base.has |= str_to_i64(process->id, &base.pid) ? HAS_PID : 0;
    base.has |= str_to_i64(thread->id, &base.tid) ? HAS_TID : 0;
    if (thread->name != NO_ID) {
        base.comm = profile_name(s->collector->profile, thread->name);
        base.has |= HAS_COMM;
    }
    return track->profile ? cpuprofile_emit(track->profile, s->collector, &base)
                          : spans_emit(&s->spans, &track->marks, track->kind == 'b', &base);
}

// Spans go first, which makes them the default.
static bool emit_all(struct state *s, bool is_trace) {
    struct collector *c = s->collector;
    c->why_empty =
        is_trace ? "the trace has no spans and no CPU profile; trace2counters reads its counters"
        : s->alone.nodes.len
            ? "the CPU profile has no samples and timeDeltas; record it again, for longer"
            : "this JSON has neither traceEvents nor a CPU profile's nodes and samples";
    if (!is_trace)
        return !s->alone.nodes.len || cpuprofile_emit(&s->alone, c, &(struct event){0});
    if (s->damage.good)
        collector_set_first_time(c, s->first_time);
    id_vec roots = {0};
    bool ok = true;
    for (int profiles = 0; profiles < 2; profiles++)
        vec_each (track, &s->tracks)
            ok = ok && ((track->kind == 'P') != profiles || emit_track(s, track, &roots));
    vec_free(&roots);
    bool spans_used = !c->options->metric || !strcmp(c->options->metric, SPANS_METRIC);
    return ok && (!spans_used || spans_report(&s->spans));
}

static void release(struct state *s) {
    vec_each (track, &s->tracks) {
        vec_free(&track->marks);
        if (track->profile)
            cpuprofile_free(track->profile);
        free(track->profile);
    }
    vec_free(&s->tracks);
    vec_free(&s->owners);
    vec_free(&s->spans.begun);
    intern_free(&s->owner_keys);
    intern_free(&s->track_keys);
    cpuprofile_free(&s->alone);
    arena_free(&s->texts);
    buf_free(&s->key);
    buf_free(&s->scratch);
    buf_free(&s->fields);
}

static bool read_json(struct input *in, struct collector *collector) {
    static const struct trace_visitor visitor = {.event = visit_event, .member = visit_member};
    struct state s = {.collector = collector,
                      .damage.in = in,
                      .spans = {.collector = collector, .last_time = INT64_MIN},
                      .first_time = INT64_MAX};
    struct trace_summary summary;
    bool ok = trace_walk(in, &visitor, &s, &summary) && !s.scratch.failed &&
              damage_report(&s.damage, "spans need ts, in microseconds") &&
              emit_all(&s, summary.has_events);
    release(&s);
    return ok;
}

const struct reader chrome_reader = {"chrome", sniff, read_json};
