// strace -k: a line for each call, then " > /object(symbol+0x10) [0xf7a70]" for each frame.
#include "base/map.h"
#include "base/time_units.h"
#include "collect/native.h"
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/strace_line.h"

enum { LINES_TO_SNIFF = 200, MOST_KNOWN_FRAMES = 1 << 16 };
#define DAY_NS ((int64_t)86400 * NS_PER_SECOND)

// The first half of a call that another thread interrupted. Some versions print the stack there.
struct unfinished {
    struct event event; // without its strings
    id_vec frames;
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct map unfinished; // by thread
    int64_t day_start;     // what to add to a time of day, which starts again at midnight
    int64_t latest_time;
    uint64_t calls;
    bool has_stacks;      // some call has one
    uint64_t abandoned;   // first halves that their thread's next one replaced
    uint64_t truncated;   // stacks that reached strace's limit
    uint64_t not_unwound; // stacks on which strace's unwinder failed

    enum strace_kind pending; // the line that frames belong to
    struct event event;
    struct buf name; // the text of the event's name
    struct buf fields;
    struct buf split_line; // what came before a notice
    id_vec frames;

    struct intern known_frames; // the text of frames that have been named
    id_vec known_names;         // by known frame
};

static enum verdict sniff(struct str head) {
    int lines = 0;
    int calls = 0;
    struct str line;
    while (lines < LINES_TO_SNIFF && sniff_line(&head, &line)) {
        lines++;
        if (calls && str_starts(line, " > "))
            return VERDICT_SURE;
        if (calls && str_starts(str_trim(line), "> "))
            return VERDICT_MAYBE;
        if (strace_is_call(strace_parse_line(line).kind) && !line_is_event(line))
            calls++;
    }
    return calls * 2 > lines ? VERDICT_MAYBE : VERDICT_NO;
}

// Leaves out the call that frames now belong to, since only a part of its stack is there.
static bool drop_pending(struct state *s, const char *fault) {
    if (strace_is_call(s->pending))
        s->damage.good--;
    s->pending = STRACE_UNREADABLE;
    return damage_note(&s->damage, s->in->line, fault);
}

static bool add_frame(struct state *s, struct str text) {
    struct native_frame frame = strace_parse_frame(text);
    return native_push(s->collector, &frame, &s->frames);
}

// Frames recur, and demangling is slow.
static bool add_remembered_frame(struct state *s, struct str text) {
    uint32_t known = intern_find(&s->known_frames, text);
    if (known != NO_ID)
        return vec_push(&s->frames, s->known_names.at[known]);
    size_t depth = s->frames.len;
    if (!add_frame(s, text))
        return false;
    if (s->frames.len != depth + 1 || s->known_names.len == MOST_KNOWN_FRAMES)
        return true;
    return intern_add(&s->known_frames, text) != NO_ID &&
           vec_push(&s->known_names, vec_last(&s->frames));
}

// Takes what follows "> ".
static bool accept_frame(struct state *s, struct str text) {
    if (s->frames.len >= MAX_DEPTH)
        return refuse_line(s->in, TOO_DEEP_TEXT);
    bool belongs_to_call = strace_is_call(s->pending);
    if (str_is(text, STRACE_TOO_MANY_FRAMES)) {
        if (belongs_to_call)
            s->truncated++;
        return collector_push_function(s->collector, &s->frames, STR(TRUNCATED_NAME));
    }
    if (strace_is_unwinder_error(text)) {
        if (belongs_to_call)
            s->not_unwound++;
        return add_frame(s, text);
    }
    bool is_whole = is_one_of(str_last(text), "])") || str_has(text, "] "); // -kk adds a place
    if (!is_whole)
        return drop_pending(s, "the frame is cut short");
    return add_remembered_frame(s, text);
}

static bool keep_unfinished(struct state *s) {
    size_t waiting = s->unfinished.count;
    struct unfinished *call = map_ensure(&s->unfinished, STR_OBJECT(s->event.tid), sizeof *call);
    if (!call)
        return false;
    if (s->unfinished.count == waiting)
        s->abandoned++;
    call->event = s->event;
    call->frames.len = 0;
    return ids_append(&call->frames, s->frames.at, s->frames.len);
}

static void free_unfinished(struct map *calls) {
    for (struct unfinished *call = map_next(calls, NULL); call; call = map_next(calls, call))
        vec_free(&call->frames);
    map_free(calls);
}

// On standard error, lines have a thread id only while there are several threads.
static struct unfinished *find_first_half(const struct state *s) {
    const int64_t no_tid = 0;
    struct unfinished *call = map_find(&s->unfinished, STR_OBJECT(s->event.tid));
    if (call)
        return call;
    if (s->event.has & HAS_TID)
        return map_find(&s->unfinished, STR_OBJECT(no_tid));
    if (s->unfinished.count == 1)
        return map_next(&s->unfinished, NULL);
    return NULL;
}

static bool resume(struct state *s) {
    struct unfinished *call = find_first_half(s);
    if (!call)
        return true;
    s->event.time = call->event.time; // as for other calls, the time of entry
    bool ok = true;
    if (!s->frames.len)
        ok = ids_append(&s->frames, call->frames.at, call->frames.len);
    vec_free(&call->frames);
    map_remove(&s->unfinished, call);
    return ok;
}

static bool finish_pending(struct state *s) {
    struct collector *c = s->collector;
    enum strace_kind kind = s->pending;
    s->pending = STRACE_NOTICE;
    if (kind == STRACE_UNFINISHED)
        return keep_unfinished(s);
    if (!strace_is_call(kind))
        return true;
    if (kind == STRACE_RESUMED && !resume(s))
        return false;
    s->calls++;
    if (s->frames.len)
        s->has_stacks = true;
    if (!collector_push_thread(c, &s->frames, &s->event))
        return false;
    ids_reverse(s->frames.at, s->frames.len);
    s->event.stack = stack_of(&s->frames);
    s->event.name = buf_str(&s->name);
    s->event.fields = buf_str(&s->fields);
    struct metric_spec spec = {.name = s->event.name, .role = METRIC_ALWAYS, .is_sampled = true};
    uint32_t metric = collector_metric(c, &spec);
    if (metric == NO_ID || s->name.failed || s->fields.failed)
        return false;
    return collector_add(c, metric, &s->event);
}

static bool skip_cut_line(struct state *s, struct str line) {
    const char *fault = "the trace is cut short in mid-line";
    struct str text = str_trim(line);
    bool continues_call = !text.len || is_one_of(text.ptr[0], ">|*");
    if (continues_call)
        return drop_pending(s, fault);
    return damage_note(&s->damage, s->in->line, fault);
}

// Makes a time of day go on past midnight.
static void count_days(struct state *s) {
    int64_t time = s->event.time;
    bool has_wrapped = time < DAY_NS && time + s->day_start < s->latest_time - DAY_NS / 2;
    if (has_wrapped && s->day_start < INT64_MAX / 4)
        s->day_start += DAY_NS;
    s->event.time += s->day_start;
    s->latest_time = s->event.time;
}

// Makes a line the one that the next frames belong to.
static bool start_pending(struct state *s, struct str line) {
    struct strace_line call = strace_parse_line(line);
    s->pending = call.kind;
    s->event = call.event;
    s->frames.len = 0;
    s->fields.len = 0;
    if (call.kind == STRACE_UNREADABLE)
        return damage_note(&s->damage, s->in->line,
                           "the line is neither a call nor a frame; keep the program's output "
                           "apart with strace -o");
    s->damage.good++;
    if (s->event.has & HAS_TIME)
        count_days(s);
    buf_set(&s->name, call.event.name);
    strace_add_result(&s->fields, call.result);
    return true;
}

static bool accept_line(struct state *s, struct str line) {
    if (s->in->line_cut && !strace_lacks_only_newline(line))
        return skip_cut_line(s, line);
    line = str_trim(line);
    bool is_dumped_data = str_starts(line, "| ") || str_starts(line, "* "); // of -e read=, write=
    if (!line.len || is_dumped_data)
        return true;
    if (str_eat(&line, "> "))
        return accept_frame(s, line);
    // The unwinder's complaints come between a call and its frames, so they must not end the call.
    if (strace_is_message(line))
        return true;
    if (!finish_pending(s))
        return false;
    return start_pending(s, line);
}

// On standard error, strace announces a child in the middle of the call that made it.
static bool accept_or_join(void *state, struct str line) {
    struct state *s = state;
    size_t notice = line.len;
    if (str_ends(line, " attached"))
        notice = str_find_last(line, "strace: Process ");
    if (notice == line.len && !s->split_line.len)
        return accept_line(s, line);
    buf_add(&s->split_line, str_upto(line, notice));
    if (s->split_line.len > MAX_LINE)
        return diag_fail(
            s->in->diag,
            "%s:%" PRIu64
            ": a call is longer than the limit of 64 MiB; check that this is the output of strace",
            s->in->name, s->in->line);
    if (s->split_line.failed)
        return false;
    if (notice < line.len)
        return true;
    line = buf_str(&s->split_line);
    s->split_line.len = 0;
    return accept_line(s, line);
}

static void warn_of_short_stacks(const struct state *s) {
    if (s->truncated)
        diag_warn(s->in->diag,
                  "%s: strace cut %" PRIu64 " stack%s at its limit, shown under " TRUNCATED_NAME
                  "; a newer strace raises that with --stack-trace-frame-limit",
                  s->in->name, s->truncated, plural(s->truncated));
    if (s->not_unwound)
        diag_warn(s->in->diag,
                  "%s: strace could not unwind %" PRIu64
                  " stack%s to the end, shown under " UNKNOWN_NAME
                  "; build the program with unwind tables",
                  s->in->name, s->not_unwound, plural(s->not_unwound));
}

static bool conclude(struct state *s) {
    const char *name = s->in->name;
    if (!finish_pending(s) || !damage_report(&s->damage, "this is not the output of strace -k"))
        return false;
    if (s->calls && !s->has_stacks)
        return diag_fail(s->in->diag, "%s: these calls have no stacks; trace with strace -k", name);
    warn_of_short_stacks(s);
    uint64_t left_out = s->unfinished.count + s->abandoned;
    if (!left_out)
        return true;
    return diag_loss(s->in->diag, "%s: left out %" PRIu64 " call%s that never returned", name,
                     left_out, plural(left_out));
}

static bool read_calls(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in, .pending = STRACE_NOTICE};
    bool ok = read_each_line(in, collector, accept_or_join, &s) &&
              accept_line(&s, buf_str(&s.split_line)) && conclude(&s);
    free_unfinished(&s.unfinished);
    buf_free(&s.name);
    buf_free(&s.split_line);
    buf_free(&s.fields);
    vec_free(&s.frames);
    intern_free(&s.known_frames);
    vec_free(&s.known_names);
    return ok;
}

const struct reader strace_reader = {.read = read_calls, .sniff = sniff};
