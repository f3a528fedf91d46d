// gdb's backtraces, which pstack and gstack print too. gdb's other messages lie between them.
#include "read/dumps/dump.h"
#include "read/reader.h"

struct state {
    struct dump dump;
    // The latest frame, without its number. Later lines may continue it, or show that it is
    // inlined.
    struct buf held;
    struct buf plain;     // room for a line without its colours
    bool shows_addresses; // a frame has had one, so one without it shares its callee's
    bool announces_crash; // the next frame only says where a core file's program stopped
};

// Returns whether text that follows " (" is a list of arguments, and no part of a C++ type.
static bool starts_arguments(struct str text) {
    if (str_eat(&text, ")") || str_eat(&text, "...)"))
        return !text.len || str_starts(text, " at ") || str_starts(text, " from ");
    str_take(&text, is_blank);
    for (size_t i = 0; i < text.len && !is_one_of(text.ptr[i], " (),"); i++)
        if (text.ptr[i] == '=')
            return true;
    return false;
}

// Returns the index of the blank between a function and its arguments, or the length.
static size_t find_arguments(struct str text) {
    size_t at = str_index(text, '(');
    while (at < text.len) {
        struct str rest = str_from(text, at + 1);
        if (at && text.ptr[at - 1] == ' ' && starts_arguments(rest))
            return at - 1;
        at += 1 + str_index(rest, '(');
    }
    return text.len;
}

// Takes "(ARGUMENTS) at FILE:LINE" or "(ARGUMENTS) from OBJECT". It looks from the end, because a
// string among the arguments may hold anything.
static bool parse_origin(struct str text, struct frame *frame) {
    if (str_ends(text, ")"))
        return true;
    for (size_t i = text.len; i-- > 0;) {
        if (text.ptr[i] != ')')
            continue;
        struct str rest = str_from(text, i);
        if (str_eat(&rest, ") at "))
            return dump_parse_place(rest, frame);
        if (str_eat(&rest, ") from ")) {
            frame->object = rest;
            return true;
        }
    }
    return false;
}

// [ADDRESS in] FUNCTION (ARGUMENTS) [ORIGIN], or a remark such as <signal handler called>
static bool push_held(struct state *s, unsigned flags) {
    struct str text = buf_str(&s->held);
    if (s->held.failed)
        return false;
    if (!text.len)
        return true;
    s->held.len = 0;
    if (str_starts(text, "<") && str_ends(text, ">"))
        return dump_push(&s->dump, &(struct frame){.function = text});

    struct frame frame = {.flags = flags};
    if (str_eat(&text, "0x")) {
        frame.address = str_take_hex(&text);
        frame.flags |= FRAME_HAS_ADDRESS;
        // On AArch64, a mark such as [PAC] may come first.
        text = str_trim(str_from(text, str_find(text, " in ") + strlen(" in ")));
    }
    frame.function = str_upto(text, find_arguments(text));
    if (!parse_origin(str_from(text, frame.function.len), &frame))
        return dump_spoil(&s->dump, "a frame is not FUNCTION (ARGUMENTS)");
    if (str_is(frame.function, "??"))
        frame.function = STR("");
    return dump_push_native(&s->dump, frame);
}

// #NUMBER FRAME
static bool add_frame(struct state *s, struct str line) {
    struct dump *d = &s->dump;
    struct str number = str_from(str_word(&line), 1);
    line = str_trim(line);
    bool is_first = str_is(number, "0");
    if (is_first && s->announces_crash) {
        s->announces_crash = false;
        return true;
    }
    bool has_address = str_starts(line, "0x");
    s->shows_addresses |= has_address;
    bool holds_callee = s->shows_addresses && !is_first && !has_address && !str_starts(line, "<");
    if (!push_held(s, holds_callee ? FRAME_IS_INLINED : 0))
        return false;

    // The backtrace of a single thread has no heading.
    bool follows_heading = d->thread.is_open && !d->thread.depth && !d->thread.is_damaged;
    if (is_first && !follows_heading && !dump_open(d))
        return false;
    if (!line.len)
        return dump_spoil(d, "a frame is not FUNCTION (ARGUMENTS)");
    buf_set(&s->held, line);
    return dump_expect_number(d, number);
}

static struct str digits_after(struct str text, const char *label) {
    text = str_from(text, str_find(text, label) + strlen(label));
    return str_take(&text, is_digit);
}

// Thread 2 (Thread 0xADDRESS (LWP TID) "NAME"):
static bool start_thread(struct state *s, struct str line) {
    struct dump *d = &s->dump;
    if (!dump_open(d))
        return false;
    s->announces_crash = false;
    struct str ids = str_split(&line, '"');
    buf_set(&d->name, str_upto(line, str_find_last(line, "\"")));
    dump_set_tid(d, digits_after(ids, "LWP "));
    if (!d->thread.has_tid)
        dump_set_tid(d, digits_after(ids, "process "));
    return true;
}

// gdb wraps a frame at a terminal's edge, and indents the rest less than `bt full` does variables.
static bool is_continuation(struct str line) {
    return str_eat(&line, "    ") && line.len && !is_blank(line.ptr[0]);
}

// On a terminal, gdb colours addresses, functions and files.
static struct str without_colours(struct buf *out, struct str line) {
    if (str_index(line, '\033') == line.len)
        return line;
    out->len = 0;
    while (line.len) {
        buf_add(out, str_split(&line, '\033'));
        // A letter ends the sequence.
        while (line.len && !is_alpha(line.ptr[0]))
            line = str_from(line, 1);
        line = str_from(line, 1);
    }
    return buf_str(out);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    line = without_colours(&s->plain, line);
    if (s->plain.failed)
        return false;
    struct str text = str_trim(line);
    str_eat(&text, "(gdb) ");
    if (str_starts(text, "#") && is_digit(str_at(text, 1)))
        return add_frame(s, text);
    bool is_heading = str_starts(text, "Thread ") && str_ends(text, "):");
    if (!is_heading && s->held.len && is_continuation(line)) {
        buf_char(&s->held, ' ');
        buf_add(&s->held, text);
        return true;
    }
    if (!push_held(s, 0))
        return false;
    if (is_heading)
        return start_thread(s, text);
    if (str_starts(text, "Core was generated by "))
        s->announces_crash = true;
    if (str_starts(text, "(More stack frames follow") && s->dump.thread.depth)
        return dump_push_gap(&s->dump) && dump_close(&s->dump);
    if (str_starts(text, "[Inferior "))
        return dump_close(&s->dump);
    return true;
}

static bool read_gdb(struct input *in, struct collector *collector) {
    struct state s = {0};
    dump_init(&s.dump, in, collector);
    bool ok = read_each_line(in, collector, accept_line, &s) && push_held(&s, 0) &&
              dump_finish(&s.dump, "give the output of gdb's `thread apply all bt`");
    dump_free(&s.dump);
    buf_free(&s.held);
    buf_free(&s.plain);
    return ok;
}

const struct reader gdb_reader = {.read = read_gdb};
