// Which process, thread and track each event of a trace belongs to.
#include "base/sort.h"
#include "read/chrome/state.h"

// A pid may be 1 in one event and "1" in another.
uint32_t chrome_owner(struct chrome *s, uint32_t process, struct str raw_id) {
    buf_set(&s->key, STR_OBJECT(process));
    buf_add(&s->key, json_text(raw_id, &s->scratch));
    if (s->key.failed)
        return NO_ID;
    uint32_t id = intern_add(&s->owner_keys, buf_str(&s->key));
    bool is_new = id == s->owners.len;
    if (!is_new)
        return id;

    struct str key = intern_key(&s->owner_keys, id);
    struct owner owner = {.process = process, .name = NO_ID, .id = str_from(key, sizeof process)};
    if (!vec_push(&s->owners, owner))
        return NO_ID;
    if (process == NO_ID)
        s->process_count++;
    return id;
}

uint32_t chrome_thread(struct chrome *s, const struct trace_event *event) {
    uint32_t process = chrome_owner(s, NO_ID, event->pid);
    if (process == NO_ID)
        return NO_ID;
    return chrome_owner(s, process, event->tid);
}

static void add_key_part(struct chrome *s, struct str value) {
    buf_add(&s->key, json_text(value, &s->scratch));
    buf_char(&s->key, '\0');
}

// Adds to the key what names a tree of asynchronous spans, and says how far that name holds.
static bool add_async_key(struct chrome *s, const struct trace_event *event, uint32_t *shared_id) {
    struct str local = json_get(event->id, "local");
    struct str global = json_get(event->id, "global");
    struct str id = event->id;
    if (local.len)
        id = local;
    else if (global.len)
        id = global;
    add_key_part(s, id);
    add_key_part(s, event->scope);
    // Chrome's ids are strings, unique within a category; tracing-chrome's are numbers that a
    // tree shares across categories.
    if (!is_digit(str_at(event->id, 0)))
        add_key_part(s, event->category);
    if (id.len && !local.len) {
        *shared_id = intern_add(&s->shared_ids, buf_str(&s->key));
        if (*shared_id == NO_ID)
            return false;
    }
    buf_char(&s->key, local.len ? 'l' : '-');
    if (!global.len)
        add_key_part(s, event->pid);
    return true;
}

// Sets s->key to what tells the event's track from all others.
static bool set_track_key(struct chrome *s, const struct trace_event *event, struct track *track) {
    buf_set(&s->key, STR_OBJECT(track->kind));
    if (track->kind == TRACK_ASYNC)
        return add_async_key(s, event, &track->shared_id) && !s->key.failed;
    add_key_part(s, event->pid);
    if (track->kind == TRACK_PROFILE)
        add_key_part(s, event->id);
    // A profile's chunks come from another thread than the profiled one.
    if (track->kind == TRACK_THREAD || str_is(event->name, "\"CpuProfile\""))
        add_key_part(s, event->tid);
    return !s->key.failed;
}

// Whether the event starts a new CPU profile, although an earlier one has the same key.
static bool starts_anew(const struct track *track, const struct trace_event *event) {
    if (track->kind != TRACK_PROFILE)
        return false;
    if (str_is(event->name, "\"CpuProfile\""))
        return !event->id.len;
    return track->started && str_is(event->name, "\"Profile\"");
}

static bool is_on_latest_thread(const struct chrome *s, const struct trace_event *event) {
    if (!s->tracks.len || s->tracks.at[s->latest_track].kind != TRACK_THREAD)
        return false;
    const struct owner *thread = &s->owners.at[s->tracks.at[s->latest_track].thread];
    return str_eq(thread->id, event->tid) && str_eq(s->owners.at[thread->process].id, event->pid);
}

// Adds a track, and makes it the one that later events with this key belong to.
static bool add_track(struct chrome *s, const struct trace_event *event, uint32_t key,
                      struct track track) {
    track.thread = chrome_thread(s, event);
    if (track.thread == NO_ID)
        return false;
    if (!vec_extend(&s->key_tracks, (size_t)key + 1))
        return false;
    s->key_tracks.at[key] = (uint32_t)s->tracks.len;
    return vec_push(&s->tracks, track);
}

struct track *chrome_track(struct chrome *s, const struct trace_event *event,
                           enum track_kind kind) {
    // Events come in runs from one thread.
    if (kind == TRACK_THREAD && is_on_latest_thread(s, event))
        return &s->tracks.at[s->latest_track];
    struct track track = {.kind = kind, .shared_id = NO_ID};
    if (!set_track_key(s, event, &track))
        return NULL;
    uint32_t key = intern_add(&s->track_keys, buf_str(&s->key));
    if (key == NO_ID)
        return NULL;
    bool is_new =
        key >= s->key_tracks.len || starts_anew(&s->tracks.at[s->key_tracks.at[key]], event);
    if (is_new && !add_track(s, event, key, track))
        return NULL;
    s->latest_track = s->key_tracks.at[key];
    return &s->tracks.at[s->latest_track];
}

// Whether each end on the track follows a beginning, and each beginning has an end.
static bool is_balanced(const struct track *track) {
    int64_t depth = 0;
    vec_each (mark, &track->marks) {
        depth += mark->kind == MARK_END ? -1 : 1;
        if (depth < 0)
            return false;
    }
    return !depth;
}

static bool has_end(const struct track *track) {
    vec_each (mark, &track->marks)
        if (mark->kind == MARK_END)
            return true;
    return false;
}

static int compare_marks(const void *left, const void *right) {
    const struct mark *a = left;
    const struct mark *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return COMPARE(a->end, b->end);
}

// Moves the marks of several tracks, whose numbers are the values, to the one that starts first.
static bool join_group(struct chrome *s, const struct keyed *group, size_t count) {
    struct track *first = &s->tracks.at[group[0].value];
    bool any_end = false;
    for (size_t i = 0; i < count; i++) {
        struct track *track = &s->tracks.at[group[i].value];
        if (has_end(track))
            any_end = true;
        if (track->marks.at[0].time < first->marks.at[0].time)
            first = track;
    }
    if (count == 1 || !any_end)
        return true;
    for (size_t i = 0; i < count; i++) {
        struct track *track = &s->tracks.at[group[i].value];
        if (track == first)
            continue;
        vec_each (mark, &track->marks)
            if (!vec_push(&first->marks, *mark))
                return false;
        track->marks.len = 0;
    }
    // These marks have no use for `end`, so it keeps those that share a time in their order.
    for (size_t i = 0; i < first->marks.len; i++)
        first->marks.at[i].end = (int64_t)i;
    qsort(first->marks.at, first->marks.len, sizeof *first->marks.at, compare_marks);
    return true;
}

// Lists the tracks that may be parts of others, by their shared ids. Many producers count their
// ids in each process, so a track that is whole by itself stays apart.
static bool find_parts(const struct chrome *s, keyed_vec *parts) {
    for (size_t i = 0; i < s->tracks.len; i++) {
        const struct track *track = &s->tracks.at[i];
        if (track->shared_id == NO_ID || is_balanced(track))
            continue;
        if (!vec_push(parts, (struct keyed){track->shared_id, i}))
            return false;
    }
    return sort_keyed(parts);
}

static bool join_parts(struct chrome *s, const keyed_vec *parts) {
    size_t first = 0;
    while (first < parts->len) {
        size_t next = first + 1;
        while (next < parts->len && parts->at[next].key == parts->at[first].key)
            next++;
        if (!join_group(s, parts->at + first, next - first))
            return false;
        first = next;
    }
    return true;
}

bool chrome_join_tracks(struct chrome *s) {
    keyed_vec parts = {0};
    bool ok = find_parts(s, &parts) && join_parts(s, &parts);
    vec_free(&parts);
    return ok;
}

static bool push_owner(struct chrome *s, const struct owner *owner, id_vec *frames) {
    struct owner_frame frame = {.id = owner->id, .is_process = owner->process == NO_ID};
    frame.is_alone = frame.is_process && s->process_count == 1;
    if (owner->name != NO_ID)
        frame.name = intern_key(&s->spans.names, owner->name);
    return collector_push_owner(s->collector, frames, &frame);
}

bool chrome_base_event(struct chrome *s, uint32_t thread_id, id_vec *roots, struct event *base) {
    const struct owner *thread = &s->owners.at[thread_id];
    const struct owner *process = &s->owners.at[thread->process];
    *base = (struct event){0};
    roots->len = 0;
    if (!push_owner(s, process, roots) || !push_owner(s, thread, roots))
        return false;
    base->stack = stack_of(roots);
    if (str_to_i64(process->id, &base->pid))
        base->has |= HAS_PID;
    if (str_to_i64(thread->id, &base->tid))
        base->has |= HAS_TID;
    if (thread->name != NO_ID) {
        base->comm = intern_key(&s->spans.names, thread->name);
        base->has |= HAS_COMM;
    }
    return true;
}
