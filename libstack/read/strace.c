// strace -k: a line for each call, then " > /object(symbol+0x10) [0xf7a70]" for each frame.
#include "base/map.h"
#include "collect/native.h"
#include "read/reader.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 200, MOST_KEPT_FRAMES = 256 };
#define DAY_NS ((int64_t)86400 * 1000000000)

enum line_kind { LINE_CALL, LINE_UNFINISHED, LINE_RESUMED, LINE_NOTICE, LINE_UNREADABLE };

struct call_line {
    enum line_kind kind;
    struct event event;
    struct str result; // what follows " = "
};

// The first half of a call that another thread interrupted. Some versions print the stack there.
struct unfinished {
    struct event event; // without its strings
    size_t depth;
    uint32_t frames[MOST_KEPT_FRAMES];
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct map unfinished; // by thread
    int64_t day_start, latest_time;
    uint64_t calls, calls_with_stack;

    enum line_kind pending; // the line that frames belong to
    struct event event;
    struct buf name, fields;
    struct buf split_line; // what came before a notice
    id_vec frames;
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

static bool sniff(struct str head) {
    struct str line;
    int calls = 0, lines = 0;
    for (; lines < LINES_TO_SNIFF && sniff_line(&head, &line); lines++) {
        if (calls && str_starts(str_trim(line), "> "))
            return true;
        calls += parse_call(line).kind <= LINE_RESUMED && !line_is_event(line);
    }
    return calls * 2 > lines;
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
    return native_push(&s->collector->options->naming, &frame, &s->collector->profile->names,
                       &s->frames);
}

static bool keep_unfinished(struct state *s) {
    struct unfinished *call = map_ensure(&s->unfinished, STR_OBJECT(s->event.tid), sizeof *call);
    if (!call)
        return false;
    call->event = s->event;
    call->depth = MIN(s->frames.len, MOST_KEPT_FRAMES);
    if (call->depth)
        memcpy(call->frames, s->frames.at, call->depth * sizeof *call->frames);
    return true;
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
    bool ok = s->frames.len || ids_append(&s->frames, call->frames, call->depth);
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
    ids_reverse(s->frames.at, s->frames.len);
    s->event.stack = stack_of(&s->frames);
    s->event.name = buf_str(&s->name);
    s->event.fields = buf_str(&s->fields);
    uint32_t metric = collector_metric(c, s->event.name, STR(""));
    if (metric == NO_ID || s->name.failed || s->fields.failed)
        return false;
    collector_take_by_default(c, metric);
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

static bool accept_line(struct state *s, struct str line) {
    line = str_trim(line);
    if (!line.len || str_starts(line, "| ") || str_starts(line, "* "))
        return true; // or data from -e read= and -e write=
    if (str_eat(&line, "> "))
        return add_frame(s, line);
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
static bool accept_or_join(struct state *s, struct str line) {
    size_t notice =
        str_ends(line, " attached") ? str_find_last(line, "strace: Process ") : line.len;
    if (notice == line.len && !s->split_line.len)
        return accept_line(s, line);
    buf_add(&s->split_line, str_upto(line, notice));
    if (notice < line.len || s->split_line.failed)
        return !s->split_line.failed;
    line = buf_str(&s->split_line);
    s->split_line.len = 0;
    return accept_line(s, line);
}

static bool conclude(struct state *s) {
    const char *name = s->in->name;
    if (!finish_pending(s) || !damage_report(&s->damage, "this is not the output of strace -k"))
        return false;
    if (s->calls && !s->calls_with_stack)
        return diag_fail(s->in->diag, "%s: these calls have no stacks; trace with strace -k", name);
    if (s->unfinished.count)
        diag_warn(s->in->diag, "%s: left out %zu call%s that never returned", name,
                  s->unfinished.count, plural(s->unfinished.count));
    return true;
}

static bool read_calls(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in, .pending = LINE_NOTICE};
    bool ok = true;
    for (struct str line; ok && input_line(in, &line);)
        ok = accept_or_join(&s, line) && collector_pause_if_idle(collector, in);
    ok = ok && !in->failed && accept_line(&s, buf_str(&s.split_line)) && conclude(&s);
    map_free(&s.unfinished);
    buf_free(&s.name);
    buf_free(&s.split_line);
    buf_free(&s.fields);
    vec_free(&s.frames);
    return ok;
}

const struct reader strace_reader = {"strace", sniff, read_calls};
