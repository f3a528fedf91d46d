// Go's dumps of goroutines, from a panic, SIGQUIT, runtime.Stack or pprof's debug=2. Each frame is
// a line with the call and a line with its place. A program's own log may lie between dumps.
#include "read/dumps/dump.h"
#include "read/reader.h"

struct state {
    struct dump dump;
    struct buf call;  // the line before, which is a call if a place follows it
    bool is_skipping; // the frames are of no goroutine that exists
};

static bool is_heading(struct str line) {
    if (!str_eat(&line, "goroutine "))
        return false;
    return is_digit(str_at(line, 0)) && str_has(line, " [") && str_ends(line, ":");
}

// goroutine ID [gp=ADDRESS ...] [STATE, 5 minutes, locked to thread]:
static bool start_goroutine(struct dump *d, struct str line) {
    if (!dump_open(d))
        return false;
    str_word(&line);
    dump_set_tid(d, str_word(&line));
    str_split(&line, '[');
    struct str remarks = str_split(&line, ']');
    struct str state = str_split(&remarks, ',');
    state = str_upto(state, str_find(state, " labels:"));
    str_chop(&state, " (scan)");
    buf_set(&d->state, state);
    return true;
}

// FILE:LINE [+OFFSET] [fp=ADDRESS sp=ADDRESS] [pc=ADDRESS], or for C code only the last
static bool parse_place(struct str text, struct frame *frame) {
    if (str_ends(text, ")"))
        return false;
    while (text.len) {
        if (dump_parse_place(text, frame))
            return true;
        struct str word = str_word_back(&text);
        bool is_register = str_starts(str_from(word, strlen("pc")), "=0x");
        if (!is_register && !str_starts(word, "+0x"))
            return false;
        text = str_trim_end(text);
    }
    return true;
}

static bool add_frame(struct state *s, struct frame frame) {
    struct dump *d = &s->dump;
    struct str call = buf_str(&s->call);
    s->call.len = 0;
    if (s->call.failed)
        return false;
    if (!call.len)
        return dump_spoil(d, "the call before this place is missing");
    // The creator is another goroutine, so it is no caller. Only ancestors can follow it.
    if (str_eat(&call, "created by ")) {
        if (collector_needs_fields(d->collector))
            field_add(&d->fields, STR("created_by"), str_word(&call));
        return dump_close(d);
    }
    if (str_ends(call, "(...)"))
        frame.flags |= FRAME_IS_INLINED;
    if (str_ends(call, ")"))
        call = str_upto(call, str_find_last(call, "("));
    if (!str_starts(call, "non-Go function"))
        frame.function = call;
    return dump_push(d, &frame);
}

// Call this when the line before has turned out to have no place.
static bool drop_call(struct state *s) {
    struct str call = buf_str(&s->call);
    s->call.len = 0;
    if (!call.len)
        return true;
    s->dump.thread.has_stray = true;
    size_t opening = str_index(call, '(');
    bool is_call = opening < call.len && !str_has(str_upto(call, opening), " ");
    if (is_call)
        return dump_spoil(&s->dump, "the place after a call is missing");
    return true;
}

static bool add_goroutine_line(struct state *s, struct str line) {
    struct dump *d = &s->dump;
    struct frame frame = {0};
    if (parse_place(line, &frame))
        return add_frame(s, frame);
    if (!drop_call(s))
        return false;
    if (str_starts(line, "...") && str_ends(line, " frames elided..."))
        return dump_push_gap(d);
    if (str_ends(line, "stack unavailable") || str_starts(line, "non-Go function at pc="))
        return dump_push(d, &(struct frame){0});
    buf_set(&s->call, line);
    return true;
}

// Between goroutines, the place of a Go function means that a heading is lost.
static bool add_other_line(struct state *s, struct str line) {
    if (s->is_skipping || !str_has(line, ".go:") || !str_has(line, " +0x"))
        return true;
    return dump_spoil(&s->dump, "the line that starts this goroutine is missing");
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct dump *d = &s->dump;
    line = str_trim(line);
    if (is_heading(line)) {
        s->is_skipping = false;
        return drop_call(s) && start_goroutine(d, line);
    }
    bool starts_other_stack =
        str_is(line, "runtime stack:") || str_starts(line, "[originating from goroutine");
    s->is_skipping |= starts_other_stack;
    if (!line.len || starts_other_stack)
        return drop_call(s) && dump_close(d);
    if (d->thread.is_open)
        return add_goroutine_line(s, line);
    return add_other_line(s, line);
}

static bool read_goroutines(struct input *in, struct collector *collector) {
    struct state s = {0};
    dump_init(&s.dump, in, collector);
    bool ok = read_each_line(in, collector, accept_line, &s) && drop_call(&s) &&
              dump_finish(&s.dump, "give a panic's text, or /debug/pprof/goroutine?debug=2");
    dump_free(&s.dump);
    buf_free(&s.call);
    return ok;
}

const struct reader goroutines_reader = {.read = read_goroutines};
