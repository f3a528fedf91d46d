#include "syntax/trace.h"

#include <assert.h>

enum { LARGEST_EVENT = 256 << 20, QUOTED_BYTES = 24 };

enum place { AT_START, IN_OBJECT, IN_EVENTS, AT_END, FINISHED };

struct walk {
    struct input *in;
    const struct trace_visitor *visitor;
    void *context;
    struct trace_summary *summary;
    enum place place;
    bool has_object;   // the trace is no bare array
    bool first_member; // no comma precedes the next member
    bool first_event;  // nor the next event
    uint64_t line;
    uint64_t events;
    struct buf mended; // the latest step that was not valid JSON, put right
};

// One step is scanned as a whole before anything is handed on, so it can be tried again with more
// text.
struct step {
    enum place next;
    bool is_event;
    bool stray_comma;  // a comma follows the last event
    bool second_trace; // another trace starts here
    struct trace_event event;
    struct str key;   // of a member
    struct str value; // likewise
};

static void note_member(struct trace_event *event, struct str key, struct str value) {
    if (key.len == 2) {
        if (str_is(key, "ph") && value.len == strlen("\"X\""))
            event->phase = value.ptr[1];
        else if (str_is(key, "ts"))
            event->time = value;
        else if (str_is(key, "id"))
            event->id = value;
        else if (str_is(key, "sf"))
            event->frame = value;
    } else if (key.len == 3) {
        if (str_is(key, "pid"))
            event->pid = value;
        else if (str_is(key, "tid"))
            event->tid = value;
        else if (str_is(key, "cat"))
            event->category = value;
        else if (str_is(key, "dur"))
            event->duration = value;
        else if (str_is(key, "id2"))
            event->id = value;
    } else if (str_is(key, "name")) {
        event->name = value;
    } else if (str_is(key, "args")) {
        event->args = value;
    } else if (str_is(key, "scope")) {
        event->scope = value;
    }
}

// Whether this member shows that its object is a whole trace or CPU profile, and no event.
static bool is_outer_member(struct str key) {
    return key.len > strlen("name") && (str_is(key, "traceEvents") || str_is(key, "timeDeltas"));
}

// A trace that lacks its closing bracket lets the next one start where an event should.
static void scan_inner_array(struct json *j, struct step *step) {
    const char *start = j->at;
    struct json inner = *j;
    json_value(&inner, &step->value);
    j->at = start;
    j->status = inner.status == JSON_TOO_DEEP ? JSON_TOO_DEEP : JSON_INVALID;
}

// Passes a comma, and returns whether the array ends right after it.
static bool pass_comma_to_end(struct json *j) {
    if (!json_expect(j, ','))
        return false;
    return json_peek(j) == ']';
}

static void scan_event(const struct walk *w, struct json *j, struct step *step) {
    const char *lead = j->at;
    step->second_trace = json_peek(j) == '[';
    if (json_peek(j) != ']' && !w->first_event)
        step->stray_comma = pass_comma_to_end(j);
    if (json_peek(j) == ']') {
        j->at++;
        step->next = w->has_object ? IN_OBJECT : AT_END;
        return;
    }
    const char *start = j->at;
    step->is_event = true;
    step->event.line = w->line + j->newlines;
    if (json_peek(j) == '[') {
        scan_inner_array(j, step);
        step->second_trace = !w->first_event;
        return;
    }
    json_enter(j, '{');
    struct str key = {0};
    struct str value;
    while (json_member(j, &key, &value) && !is_outer_member(key))
        note_member(&step->event, key, value);
    if (is_outer_member(key))
        step->second_trace = true;
    step->event.lead = str_span(lead, start);
    step->event.raw = str_span(start, j->at);
}

static void scan_member(const struct walk *w, struct json *j, struct step *step) {
    if (json_peek(j) == '}') {
        j->at++;
        step->next = AT_END;
        return;
    }
    if (!w->first_member && !json_expect(j, ','))
        return;
    if (!json_key(j, &step->key))
        return;
    if (str_is(step->key, "traceEvents") && json_expect(j, '[')) {
        step->next = IN_EVENTS;
        return;
    }
    if (!json_value(j, &step->value))
        return;
    json_peek(j); // a number might go on
    if (!j->status)
        j->at = str_end(step->value);
}

static void scan_start(struct json *j, struct step *step) {
    if (json_peek(j) == '{') {
        step->next = IN_OBJECT;
        json_expect(j, '{');
    } else {
        step->next = IN_EVENTS;
        json_expect(j, '[');
    }
}

// Only white space may follow the trace.
static void scan_end(const struct walk *w, struct json *j, struct step *step) {
    step->second_trace = is_one_of(json_peek(j), "[{");
    if (!j->status) {
        j->status = JSON_INVALID;
    } else if (w->in->ended) {
        j->status = JSON_OK;
        step->next = FINISHED;
    }
}

static void scan_step(const struct walk *w, struct json *j, struct step *step) {
    assert(w->place != FINISHED);
    *step = (struct step){.next = w->place};
    j->depth = w->has_object ? 1 : 0;
    if (w->place == IN_EVENTS) {
        j->depth++;
        scan_event(w, j, step);
    } else if (w->place == IN_OBJECT) {
        scan_member(w, j, step);
    } else if (w->place == AT_START) {
        scan_start(j, step);
    } else {
        scan_end(w, j, step);
    }
}

static bool hand_text(const struct walk *w, struct str text) {
    if (!w->visitor->text)
        return true;
    return w->visitor->text(w->context, text);
}

static bool report_repair(struct walk *w, const char *what) {
    w->summary->repaired = true;
    return diag_loss(w->in->diag,
                     "%s:%" PRIu64
                     ": %s, as when a trace is interrupted; repaired, keeping all %" PRIu64
                     " whole event%s",
                     w->in->name, w->line, what, w->events, plural(w->events));
}

static bool take_step(struct walk *w, const struct step *step, struct str text) {
    if (step->is_event) {
        w->first_event = false;
        w->events++;
        return w->visitor->event(w->context, &step->event);
    }
    if (step->next == IN_OBJECT)
        w->has_object = true;
    w->first_member = w->place == AT_START;
    w->first_event = true;
    if (step->next == IN_EVENTS)
        w->summary->has_events = true;
    w->place = step->next;
    if (step->stray_comma)
        return report_repair(w, "a comma follows the last event") &&
               hand_text(w, str_from(text, str_index(text, ',') + 1));
    if (!hand_text(w, text))
        return false;
    if (!step->value.len || !w->visitor->member)
        return true;
    return w->visitor->member(w->context, step->key, step->value);
}

static bool close_interrupted(struct walk *w) {
    if (w->place == AT_START)
        return diag_fail(w->in->diag, "%s: the input is empty; check the command that made it",
                         w->in->name);
    if (!w->summary->has_events)
        return diag_fail(
            w->in->diag,
            "%s:%" PRIu64
            ": the JSON is cut short before any trace event; copy or write the file again",
            w->in->name, w->line);
    // The format lets a bare array end after any event, with or without a comma.
    struct str rest = str_trim(input_buffered(w->in));
    bool is_legal = !w->has_object && (!rest.len || str_is(rest, ","));
    if (!is_legal && !report_repair(w, "the JSON is cut short"))
        return false;
    w->summary->repaired = true;
    if (w->place == IN_EVENTS && !hand_text(w, STR("\n]")))
        return false;
    return hand_text(w, w->has_object ? STR("}\n") : STR("\n"));
}

static bool is_padding(char c) {
    return is_blank(c) || !c;
}

static bool refuse(const struct walk *w, const struct json *j) {
    const char *name = w->in->name;
    uint64_t line = w->line + j->newlines;
    if (j->status == JSON_TOO_DEEP)
        return diag_fail(
            w->in->diag,
            "%s:%" PRIu64
            ": the JSON is nested deeper than the limit of 512 levels; check that this is a trace",
            name, line);
    if (j->status == JSON_CUT)
        return diag_fail(
            w->in->diag,
            "%s:%" PRIu64
            ": an event is larger than the limit of 256 MiB; check that this is a trace",
            name, w->line);
    struct str near = str_upto(str_span(j->at, str_end(input_buffered(w->in))), QUOTED_BYTES);
    near = str_split(&near, '\n');
    return diag_fail(
        w->in->diag,
        "%s:%" PRIu64
        ": not a JSON trace at `%.*s`; expected an array of events, or an object with traceEvents",
        name, line, STR_ARG(near));
}

static bool refuse_second_trace(const struct walk *w, const struct json *j) {
    return diag_fail(w->in->diag,
                     "%s:%" PRIu64 ": a second trace starts here, as when files are joined by cat; "
                     "give each as a file of its own",
                     w->in->name, w->line + j->newlines);
}

// Scans a step again, from a valid copy of its text, to which `text` is then set.
static bool mend_step(struct walk *w, struct step *step, struct str *text) {
    bool is_first = !w->mended.len;
    if (is_first &&
        !diag_loss(w->in->diag,
                   "%s:%" PRIu64 ": NaN, an infinity or a badly escaped string is not JSON; "
                   "took this one and any later ones as plain text",
                   w->in->name, step->is_event ? step->event.line : w->line))
        return false;
    w->summary->repaired = true;
    w->mended.len = 0;
    json_mend(&w->mended, *text);
    buf_char(&w->mended, ','); // a member's value is whole only once something follows it
    if (w->mended.failed)
        return false;
    struct json j = json_over(buf_str(&w->mended));
    scan_step(w, &j, step);
    *text = str_span(w->mended.ptr, j.at);
    return true;
}

// Hands on the step that `j` has scanned, and leaves its text behind.
static bool pass_step(struct walk *w, struct step *step, const struct json *j) {
    struct str text = str_span(input_buffered(w->in).ptr, j->at);
    struct str valid = text;
    if (j->needs_mending && !mend_step(w, step, &valid))
        return false;
    if (!take_step(w, step, valid))
        return false;
    w->line += step->value.len ? str_count(text, '\n') : j->newlines;
    input_consume(w->in, text.len);
    return true;
}

// At least doubles the text, so that scanning it again stays linear.
static void read_more(struct input *in) {
    size_t size = input_buffered(in).len;
    input_peek(in, MIN(2 * size + 1, (size_t)LARGEST_EVENT + 1));
}

// Whether a scan of this text failed only because the text ends.
static bool is_cut(const struct walk *w, const struct json *j, struct str text) {
    if (j->status == JSON_CUT)
        return true;
    if (j->status != JSON_INVALID || w->place == AT_START)
        return false;
    // A crash can leave a newline or zeros after the cut.
    return str_all(str_span(j->at, str_end(text)), is_padding);
}

static bool walk_steps(struct walk *w) {
    struct input *in = w->in;
    while (w->place != FINISHED && !in->failed) {
        struct str text = input_buffered(in);
        struct json j = json_over(text);
        j.tolerant = true;
        struct step step;
        scan_step(w, &j, &step);
        if (step.second_trace && j.status != JSON_TOO_DEEP)
            return refuse_second_trace(w, &j);
        if (!j.status) {
            if (!pass_step(w, &step, &j))
                return false;
            continue;
        }
        if (!is_cut(w, &j, text) || text.len > LARGEST_EVENT)
            return refuse(w, &j);
        if (in->ended && w->place == AT_END)
            return report_repair(w, "zeros follow the JSON");
        if (in->ended)
            return close_interrupted(w);
        read_more(in);
    }
    return !in->failed;
}

bool trace_walk(struct input *in, const struct trace_visitor *visitor, void *context,
                struct trace_summary *summary) {
    struct walk w = {
        .in = in, .visitor = visitor, .context = context, .summary = summary, .line = 1};
    *summary = (struct trace_summary){0};
    bool ok = walk_steps(&w);
    buf_free(&w.mended);
    return ok;
}
