// Xdebug's function traces, in the format for computers: a line of tab-separated fields for each
// entry to a function and each exit. A stack weighs the time for which it was the current one.
#include "base/damage.h"
#include "read/line_loop.h"
#include "read/reader.h"

enum { DECIMAL = 10, MOST_SECOND_DIGITS = 9 };

// A stack, given as its innermost frame and the stack that called it.
struct path {
    uint32_t parent; // NO_ID for none
    uint32_t frame;
};

// A call that has not returned.
struct open_call {
    uint64_t level;
    uint64_t number;
    uint32_t function; // the id of its name
    uint32_t path;
    int64_t start;
    int64_t self; // in ns
};

// What the lines of entries and exits have in common.
struct record {
    uint64_t level;  // the depth in PHP's stack, of which a trace may show only a part
    uint64_t number; // which call it is
    int64_t time;    // in ns since the script began
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    enum grain grain;
    uint32_t metric;
    struct intern functions;
    id_vec function_frames; // under the same ids
    struct intern paths;    // each key is a struct path
    VEC(weight_t) sums;     // by path, in ns, for GRAIN_SUMS
    VEC(struct open_call) open;
    id_vec frames;
    int64_t now;
    bool is_in_trace;
    uint64_t tangled_line; // the first at which calls did not nest, or 0
};

static struct path path_at(const struct state *s, uint32_t id) {
    return *(const struct path *)(const void *)intern_key(&s->paths, id).ptr;
}

static uint32_t add_path(struct state *s, uint32_t parent, uint32_t frame) {
    if (frame == NO_ID)
        return NO_ID;
    struct path path = {parent, frame};
    uint32_t id = intern_add(&s->paths, STR_OBJECT(path));
    if (id == NO_ID || !vec_extend(&s->sums, (size_t)id + 1))
        return NO_ID;
    return id;
}

static bool emit(struct state *s, uint32_t path, int64_t time, weight_t ns) {
    s->frames.len = 0;
    for (; path != NO_ID; path = path_at(s, path).parent)
        if (!vec_push(&s->frames, path_at(s, path).frame))
            return false;
    ids_reverse(s->frames.at, s->frames.len);
    struct event event = {.stack = stack_of(&s->frames),
                          .has = HAS_TIME | HAS_WEIGHT,
                          .time = time,
                          .weight = ns * WEIGHT_ONE};
    return collector_add(s->collector, s->metric, &event);
}

// Charges the time until then to the innermost call. Old versions' clock could step backwards.
static bool pass_time(struct state *s, int64_t until) {
    int64_t from = s->now;
    if (until <= from)
        return true;
    s->now = until;
    if (!s->open.len)
        return true;
    struct open_call *call = &vec_last(&s->open);
    call->self += until - from;
    if (s->grain == GRAIN_SUMS)
        s->sums.at[call->path] += until - from;
    if (s->grain != GRAIN_STRETCHES)
        return true;
    collector_clip(s->collector, &from, &until);
    return until <= from || emit(s, call->path, from, until - from);
}

// Ends the calls at this level and deeper.
static bool close_calls(struct state *s, uint64_t level) {
    while (s->open.len && vec_last(&s->open).level >= level) {
        struct open_call call = vec_last(&s->open);
        s->open.len--;
        if (s->grain == GRAIN_SPANS && !emit(s, call.path, call.start, call.self))
            return false;
    }
    return true;
}

static void note_tangle(struct state *s) {
    if (!s->tangled_line)
        s->tangled_line = s->in->line;
}

// Returns the id of a function's name, or NO_ID on failure.
static uint32_t add_function(struct state *s, struct str name) {
    uint32_t id = intern_add(&s->functions, name);
    if (id != s->function_frames.len)
        return id;
    uint32_t frame = collector_frame(s->collector, &(struct frame){.function = name});
    if (frame == NO_ID || !vec_push(&s->function_frames, frame))
        return NO_ID;
    return id;
}

// An entry's file and line are those of the call, so they belong to the caller's frame.
static uint32_t place_caller(struct state *s, const struct open_call *caller, struct str fields) {
    str_split(&fields, '\t'); // whether PHP itself defines the function
    str_split(&fields, '\t'); // the file that it includes
    struct frame frame = {.function = intern_key(&s->functions, caller->function),
                          .file = str_split(&fields, '\t')};
    str_to_u64(str_split(&fields, '\t'), &frame.line);
    return add_path(s, path_at(s, caller->path).parent, collector_frame(s->collector, &frame));
}

// The fields start with the function's name.
static bool enter(struct state *s, struct record record, struct str fields) {
    if (s->open.len && vec_last(&s->open).level >= record.level)
        note_tangle(s);
    if (!close_calls(s, record.level))
        return false;
    if (s->open.len == MAX_DEPTH)
        return refuse_line(s->in, TOO_DEEP_TEXT);
    struct open_call call = {.level = record.level, .number = record.number, .start = s->now};
    call.function = add_function(s, str_split(&fields, '\t'));
    if (call.function == NO_ID)
        return false;
    uint32_t parent = NO_ID;
    if (s->open.len) {
        parent = vec_last(&s->open).path;
        if (collector_needs_lines(s->collector))
            parent = place_caller(s, &vec_last(&s->open), fields);
        if (parent == NO_ID)
            return false;
    }
    call.path = add_path(s, parent, s->function_frames.at[call.function]);
    return call.path != NO_ID && vec_push(&s->open, call);
}

// With nothing open, it is the exit of a call that began before the trace did.
static bool leave(struct state *s, struct record record) {
    if (s->open.len && vec_last(&s->open).number != record.number)
        note_tangle(s);
    return close_calls(s, record.level);
}

// Parses seconds. Some old versions wrote the locale's decimal comma.
static bool parse_time(struct str text, int64_t *ns) {
    struct str whole = str_take(&text, is_digit);
    if (!whole.len || whole.len > MOST_SECOND_DIGITS || !is_one_of(str_at(text, 0), ".,"))
        return false;
    *ns = 0;
    for (size_t i = 0; i < whole.len; i++)
        *ns = *ns * DECIMAL + (whole.ptr[i] - '0');
    struct str fraction = str_from(text, 1);
    for (size_t i = 0; i < MOST_SECOND_DIGITS; i++) {
        *ns *= DECIMAL;
        if (i < fraction.len)
            *ns += fraction.ptr[i] - '0';
    }
    return str_all(fraction, is_digit);
}

static bool is_not_tab(char c) {
    return c != '\t';
}

// Does as str_split, and is faster for a short field.
static inline struct str take_field(struct str *line) {
    struct str field = str_take(line, is_not_tab);
    *line = str_from(*line, 1);
    return field;
}

static bool skip_damaged(struct state *s, struct str line) {
    if (str_starts(line, " ") && str_has(line, " -> "))
        return diag_fail(s->in->diag,
                         "%s:%" PRIu64 ": this Xdebug trace is in the format for people, which "
                         "does not say when calls end; record with xdebug.trace_format=1",
                         s->in->name, s->in->line);
    return damage_note(&s->damage, s->in->line, "this is neither an entry nor an exit");
}

// LEVEL NUMBER KIND TIME MEMORY [FUNCTION ...]
static bool read_record(struct state *s, struct str line) {
    struct str fields = line;
    struct str level = take_field(&fields);
    struct str number = take_field(&fields);
    struct str kind = take_field(&fields);
    // Returned values and assignments have no time.
    if (str_is(kind, "R") || str_is(kind, "A"))
        return true;
    struct record record;
    if (!parse_time(take_field(&fields), &record.time))
        return skip_damaged(s, line);
    // The last record has only the time and the memory.
    if (!level.len && !kind.len)
        return pass_time(s, record.time);
    take_field(&fields);
    bool is_entry = str_is(kind, "0") && fields.len;
    bool is_numbered = str_to_u64(level, &record.level) && str_to_u64(number, &record.number);
    if (!is_numbered || (!is_entry && !str_is(kind, "1")))
        return skip_damaged(s, line);

    if (!s->damage.good)
        collector_set_first_time(s->collector, record.time);
    s->damage.good++;
    if (!pass_time(s, record.time))
        return false;
    return is_entry ? enter(s, record, fields) : leave(s, record);
}

static bool end_trace(struct state *s) {
    if (s->is_in_trace &&
        !diag_loss(s->in->diag,
                   "%s:%" PRIu64 ": the trace is cut short, so its open calls end at the last "
                   "record; wait for the script to end, or copy the file again",
                   s->in->name, s->in->line))
        return false;
    s->now = 0;
    return close_calls(s, 0);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    if (str_starts(line, "TRACE END")) {
        s->is_in_trace = false;
        return end_trace(s);
    }
    if (s->in->line_cut)
        return damage_note(&s->damage, s->in->line, "the file is cut short in mid-line");
    if (is_digit(str_at(line, 0)))
        return read_record(s, line);
    if (str_starts(line, "TRACE START")) {
        bool ok = end_trace(s);
        s->is_in_trace = true;
        return ok;
    }
    bool is_header = str_starts(line, "Version:") || str_starts(line, "File format:");
    if (is_header || !str_trim(line).len)
        return true;
    return read_record(s, line);
}

static bool finish(struct state *s) {
    if (!damage_report(&s->damage, "record with xdebug.trace_format=1") || !end_trace(s))
        return false;
    if (s->tangled_line &&
        !diag_loss(s->in->diag,
                   "%s:%" PRIu64 ": calls do not nest here, as when fibers switch or lines are "
                   "lost, so later stacks may have wrong callers; trace code without fibers",
                   s->in->name, s->tangled_line))
        return false;
    for (uint32_t path = 0; path < s->sums.len; path++)
        if (s->sums.at[path] && !emit(s, path, 0, s->sums.at[path]))
            return false;
    return true;
}

static bool read_xdebug(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    s.grain = collector_grain(collector);
    s.metric = collector_metric(collector, &(struct metric_spec){.unit = STR("ns")});
    bool ok = s.metric != NO_ID && read_each_line(in, collector, accept_line, &s) && finish(&s);
    intern_free(&s.functions);
    vec_free(&s.function_frames);
    intern_free(&s.paths);
    vec_free(&s.sums);
    vec_free(&s.open);
    vec_free(&s.frames);
    return ok;
}

const struct reader xdebug_reader = {.read = read_xdebug};
