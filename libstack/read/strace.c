// strace -k: a line for each call, then " > /object(symbol+0x10) [0xf7a70]" for each frame.
#include "base/map.h"
#include "collect/native.h"
#include "read/line_loop.h"
#include "read/reader.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 200, MOST_KNOWN_FRAMES = 1 << 16 };
#define DAY_NS ((int64_t)86400 * 1000000000)
// What strace prints at its limit of frames, and the root that stands for the rest.
#define TOO_MANY_FRAMES "too many stack frames"
#define TRUNCATED_NAME "[truncated]"

enum line_kind { LINE_CALL, LINE_UNFINISHED, LINE_RESUMED, LINE_NOTICE, LINE_UNREADABLE };

struct call_line {
    enum line_kind kind;
    struct event event;
    struct str result; // what follows " = "
};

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
    int64_t day_start, latest_time;
    uint64_t calls, calls_with_stack;
    uint64_t abandoned;   // first halves that their thread's next one replaced
    uint64_t truncated;   // stacks that reached strace's limit
    uint64_t not_unwound; // stacks on which strace's unwinder failed

    enum line_kind pending; // the line that frames belong to
    struct event event;
    struct buf name, fields;
    struct buf split_line; // what came before a notice
    id_vec frames;

    struct intern known_frames; // the text of frames that have been named
    id_vec known_names;         // by known frame
};

// Seconds, or HH:MM:SS, with any fraction.
static bool parse_clock(struct str word, int64_t *ns) {
    weight_t total = 0, part;
    if (!is_digit(str_at(word, 0)) || (!str_has(word, ":") && !str_has(word, ".")))
        return false;
    for (int parts = 0; word.len; parts++) {
        if (parts == 3 || weight_parse(str_split(&word, ':'), &part) != NUMBER_OK)
            return false;
        total = total * 60 + part;
    }
    *ns = (int64_t)total;
    return total >= 0 && total < INT64_MAX / 2;
}

// Removes "123", or with -Y "123<a name>".
static bool take_thread(struct str *line, struct event *event) {
    struct str rest = *line, digits = str_take(&rest, is_digit);
    if (str_starts(rest, "<"))
        str_split(&rest, '>'); // one in the name is escaped
    if ((rest.len && !is_one_of(rest.ptr[0], " \t]")) || !str_to_i64(digits, &event->tid))
        return false;
    event->has |= HAS_TID;
    *line = rest;
    return true;
}

// Removes the columns of -f, -t, -r, -n and -i.
static struct str parse_prefix(struct str line, struct event *event) {
    for (;;) {
        struct str rest = line = str_trim(line), clock = line;
        if (str_eat(&rest, "[")) {
            if (str_eat(&rest, "pid ")) {
                rest = str_trim(rest);
                take_thread(&rest, event);
            }
            str_split(&rest, ']');
        } else if (str_starts(rest, "(+")) {
            str_split(&rest, ')');
        } else if (parse_clock(str_word(&clock), &event->time)) {
            event->has |= HAS_TIME;
            rest = clock;
        } else if (!take_thread(&rest, event)) {
            return line;
        }
        line = rest;
    }
}

static struct call_line parse_call(struct str line) {
    struct call_line call = {.kind = LINE_UNREADABLE};
    line = parse_prefix(line, &call.event);
    bool resumed = str_eat(&line, "<... ");
    call.event.name = str_take(&line, is_word);
    size_t equals = str_find_last(line, " = ");
    call.result = str_from(line, equals + strlen(" = "));
    if (str_starts(line, "+++") || str_starts(line, "---") || str_is(call.event.name, "strace"))
        call.kind = LINE_NOTICE;
    else if (!call.event.name.len || !str_starts(line, resumed ? " resumed>" : "("))
        call.kind = LINE_UNREADABLE;
    else if (str_ends(line, "<unfinished ...>") || str_ends(line, "<detached ...>"))
        call.kind = LINE_UNFINISHED;
    else if (call.result.len)
        call.kind = resumed ? LINE_RESUMED : LINE_CALL;
    return call;
}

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
        if (parse_call(line).kind <= LINE_RESUMED && !line_is_event(line))
            calls++;
    }
    return calls * 2 > lines ? VERDICT_MAYBE : VERDICT_NO;
}

// Leaves out the call that frames now belong to, since only a part of its stack is there.
static bool drop_pending(struct state *s, const char *fault) {
    if (s->pending <= LINE_RESUMED)
        s->damage.good--;
    s->pending = LINE_UNREADABLE;
    return damage_note(&s->damage, s->in->line, fault);
}

// In place of the outer frames, strace may print why it has none: a phrase, perhaps with an
// address. The phrases of libdw are too many to list, but none is a path or has a symbol.
static bool is_unwinder_error(struct str text) {
    struct str phrase = str_upto(text, str_find_last(text, " [0x"));
    return !is_one_of(str_at(phrase, 0), "/[") && str_last(phrase) != ')';
}

static bool add_frame(struct state *s, struct str text) {
    size_t address = str_find_last(text, " [0x");
    struct native_frame frame = {.address = str_from(text, address + strlen(" [0x")),
                                 .object = str_upto(text, address)};
    frame.address = str_take(&frame.address, is_hex);
    size_t open = str_last(frame.object) == ')' ? str_find_opening(frame.object) : frame.object.len;
    frame.symbol = str_from(frame.object, open + 1);
    str_chop(&frame.symbol, ")");
    frame.symbol = symbol_without_offset(frame.symbol);
    frame.object = open < frame.object.len ? str_upto(frame.object, open) : STR(UNKNOWN_NAME);
    if (!frame.symbol.len)
        frame.symbol = STR(UNKNOWN_NAME);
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
        return diag_fail(s->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, s->in->name, s->in->line);
    bool belongs_to_call = s->pending <= LINE_RESUMED;
    if (str_is(text, TOO_MANY_FRAMES)) {
        s->truncated += belongs_to_call;
        return collector_push_function(s->collector, &s->frames, STR(TRUNCATED_NAME));
    }
    if (is_unwinder_error(text)) {
        s->not_unwound += belongs_to_call;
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
    s->abandoned += s->unfinished.count == waiting;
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
    if (call || s->event.has & HAS_TID)
        return call ? call : map_find(&s->unfinished, STR_OBJECT(no_tid));
    return s->unfinished.count == 1 ? map_next(&s->unfinished, NULL) : NULL;
}

static bool resume(struct state *s) {
    struct unfinished *call = find_first_half(s);
    if (!call)
        return true;
    s->event.time = call->event.time; // as for other calls, the time of entry
    bool ok = s->frames.len || ids_append(&s->frames, call->frames.at, call->frames.len);
    vec_free(&call->frames);
    map_remove(&s->unfinished, call);
    return ok;
}

static bool finish_pending(struct state *s) {
    struct collector *c = s->collector;
    enum line_kind kind = s->pending;
    s->pending = LINE_NOTICE;
    if (kind == LINE_UNFINISHED)
        return keep_unfinished(s);
    if (kind > LINE_RESUMED)
        return true;
    if (kind == LINE_RESUMED && !resume(s))
        return false;
    s->calls++;
    s->calls_with_stack += s->frames.len > 0;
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

// "-1 EBADF (Bad file descriptor) <0.000012>"
static void add_result(struct buf *fields, struct str result) {
    struct str rest = result, last = str_word_back(&rest);
    weight_t number, ns;
    bool timed = str_eat(&last, "<") && str_chop(&last, ">") &&
                 weight_parse(last, &ns) == NUMBER_OK && ns >= 0 && ns < INT64_MAX;
    struct str value = str_word(&result), error = str_word(&result);
    value = str_split(&value, '<'); // -y adds a descriptor's path
    if (weight_parse_field(value, &number) == NUMBER_OK)
        field_add_number(fields, STR("ret"), number);
    if (str_starts(error, "E"))
        field_add(fields, STR("errno"), error);
    if (timed)
        field_add_number(fields, STR("duration"), ns * WEIGHT_ONE);
}

// Whether a last line that has no newline lacks nothing else. A call lacks its stack.
static bool lacks_only_newline(struct str line) {
    struct str text = str_trim(line);
    if (!text.len)
        return !str_is(line, " "); // how a frame starts
    if (str_eat(&text, "> ")) {
        bool has_address = str_has(text, " [0x") && str_last(text) == ']';
        bool has_place = str_has(text, "] ") && is_digit(str_last(text));
        return has_address || has_place || str_is(text, TOO_MANY_FRAMES);
    }
    return str_ends(text, " +++") || str_ends(text, " ---") || str_ends(text, " detached");
}

static bool skip_cut_line(struct state *s, struct str line) {
    const char *fault = "the trace is cut short in mid-line";
    struct str text = str_trim(line);
    bool continues_call = !text.len || is_one_of(text.ptr[0], ">|*");
    if (continues_call)
        return drop_pending(s, fault);
    return damage_note(&s->damage, s->in->line, fault);
}

// The unwinder's complaints come between a call and its frames, so they must not end the call.
static bool is_own_message(struct str line) {
    struct str program = str_word(&line);
    return str_is(program, "strace:") || str_ends(program, "/strace:");
}

static bool accept_line(struct state *s, struct str line) {
    if (s->in->line_cut && !lacks_only_newline(line))
        return skip_cut_line(s, line);
    line = str_trim(line);
    if (!line.len || str_starts(line, "| ") || str_starts(line, "* "))
        return true; // or data from -e read= and -e write=
    if (str_eat(&line, "> "))
        return accept_frame(s, line);
    if (is_own_message(line))
        return true;
    if (!finish_pending(s))
        return false;
    struct call_line call = parse_call(line);
    s->pending = call.kind;
    s->event = call.event;
    s->frames.len = s->fields.len = 0;
    if (call.kind == LINE_UNREADABLE)
        return damage_note(&s->damage, s->in->line,
                           "the line is neither a call nor a frame; keep the program's output "
                           "apart with strace -o");
    s->damage.good++;
    if (s->event.has & HAS_TIME) {
        if (s->event.time < DAY_NS && s->event.time + s->day_start < s->latest_time - DAY_NS / 2 &&
            s->day_start < INT64_MAX / 4)
            s->day_start += DAY_NS; // midnight
        s->latest_time = s->event.time += s->day_start;
    }
    buf_set(&s->name, call.event.name);
    add_result(&s->fields, call.result);
    return true;
}

// On standard error, strace announces a child in the middle of the call that made it.
static bool accept_or_join(void *state, struct str line) {
    struct state *s = state;
    size_t notice =
        str_ends(line, " attached") ? str_find_last(line, "strace: Process ") : line.len;
    if (notice == line.len && !s->split_line.len)
        return accept_line(s, line);
    buf_add(&s->split_line, str_upto(line, notice));
    if (s->split_line.len > MAX_LINE)
        return diag_fail(
            s->in->diag,
            "%s:%" PRIu64
            ": a call is longer than the limit of 64 MiB; check that this is the output of strace",
            s->in->name, s->in->line);
    if (notice < line.len || s->split_line.failed)
        return !s->split_line.failed;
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
    if (s->calls && !s->calls_with_stack)
        return diag_fail(s->in->diag, "%s: these calls have no stacks; trace with strace -k", name);
    warn_of_short_stacks(s);
    uint64_t left_out = s->unfinished.count + s->abandoned;
    if (!left_out)
        return true;
    return diag_loss(s->in->diag, "%s: left out %" PRIu64 " call%s that never returned", name,
                     left_out, plural(left_out));
}

static bool read_calls(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in, .pending = LINE_NOTICE};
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
