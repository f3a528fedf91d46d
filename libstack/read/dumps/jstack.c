// Java's thread dumps, as jstack, jcmd, jhsdb, SIGQUIT and ThreadInfo write them. A program's own
// log may lie between them.
#include <time.h>

#include "base/time_units.h"
#include "read/dumps/dump.h"
#include "read/reader.h"

enum { FIRST_YEAR = 1970, LAST_YEAR = 2200, TM_FIRST_YEAR = 1900 };

static const char *const thread_states[] = {"RUNNABLE",      "BLOCKED", "WAITING",
                                            "TIMED_WAITING", "NEW",     "TERMINATED"};

struct state {
    struct dump dump;
    bool awaits_end;      // a dump has begun that has a closing line
    bool was_blank;       // the line before was empty
    bool has_bare_frames; // the thread's frames need no "at"
    size_t carrier_depth; // how many of the thread's first frames carry a virtual thread
};

static bool take_number(struct str *text, size_t digits, int *value) {
    struct str taken = str_take(text, is_digit);
    uint64_t number;
    if (taken.len != digits || !str_to_u64(taken, &number))
        return false;
    *value = (int)number;
    *text = str_from(*text, 1);
    return true;
}

// Takes "2024-05-17 09:30:00", which names no zone and counts as UTC, or the same as ISO 8601.
static void note_time(struct dump *d, struct str line) {
    struct tm date = {0};
    bool has_day = take_number(&line, 4, &date.tm_year) && take_number(&line, 2, &date.tm_mon) &&
                   take_number(&line, 2, &date.tm_mday);
    bool has_clock = has_day && take_number(&line, 2, &date.tm_hour) &&
                     take_number(&line, 2, &date.tm_min) && take_number(&line, 2, &date.tm_sec);
    if (!has_clock || date.tm_year < FIRST_YEAR || date.tm_year > LAST_YEAR)
        return;
    struct str fraction = str_take(&line, is_digit);
    if (line.len && !str_is(line, "Z"))
        return;

    date.tm_year -= TM_FIRST_YEAR;
    date.tm_mon--;
    d->shared.time = (int64_t)timegm(&date) * NS_PER_SECOND;
    int64_t scale = NS_PER_SECOND / 10;
    for (size_t i = 0; i < fraction.len; i++, scale /= 10)
        d->shared.time += (fraction.ptr[i] - '0') * scale;
    d->shared.has |= HAS_TIME;
}

// A virtual thread is listed after its carrier, but runs on top of it.
static bool close_thread(struct state *s) {
    id_vec *frames = &s->dump.frames;
    if (s->carrier_depth) {
        ids_reverse(frames->at, s->carrier_depth);
        ids_reverse(frames->at + s->carrier_depth, frames->len - s->carrier_depth);
        ids_reverse(frames->at, frames->len);
    }
    s->carrier_depth = 0;
    s->has_bare_frames = false;
    return dump_close(&s->dump);
}

static bool is_state(struct str word) {
    for (size_t i = 0; i < COUNT_OF(thread_states); i++)
        if (str_is(word, thread_states[i]))
            return true;
    return false;
}

// Takes what follows a thread's name. The system's id comes after Java's, and so replaces it.
static void note_attributes(struct dump *d, struct str rest) {
    while (rest.len) {
        struct str word = str_word(&rest);
        if (str_eat(&word, "nid=")) {
            dump_set_tid(d, word);
            return;
        }
        if (str_eat(&word, "Id=") || str_eat(&word, "#")) {
            dump_set_tid(d, word);
        } else if (!str_has(word, "=") && is_state(word)) {
            buf_set(&d->state, word);
            return;
        }
    }
}

// "NAME" ATTRIBUTES
static bool start_thread(struct state *s, struct str line) {
    if (!close_thread(s))
        return false;
    // The report of a deadlock repeats stacks, under names that end in a colon.
    if (str_ends(line, "\":"))
        return true;
    if (!dump_open(&s->dump))
        return false;
    // The name may hold quotes, and so may that of a lock's owner after it.
    line = str_from(line, 1);
    struct str own_part = str_upto(line, str_find(line, " owned by \""));
    struct str name = str_upto(line, str_find_last(own_part, "\""));
    buf_set(&s->dump.name, name);
    note_attributes(&s->dump, str_from(line, name.len + 1));
    return true;
}

// #ID "NAME" ATTRIBUTES, from jcmd's Thread.dump_to_file
static bool start_numbered_thread(struct state *s, struct str line) {
    struct str id = str_from(str_word(&line), 1);
    if (!start_thread(s, str_trim(line)))
        return false;
    dump_set_tid(&s->dump, id);
    s->has_bare_frames = true;
    return true;
}

// Thread ID: (state = STATE), from jstack -F
static bool start_forced_thread(struct state *s, struct str line) {
    if (!close_thread(s) || !dump_open(&s->dump))
        return false;
    str_word(&line);
    dump_set_tid(&s->dump, str_trim(str_split(&line, ':')));
    str_chop(&line, ")");
    buf_set(&s->dump.state, str_word_back(&line));
    return true;
}

// Drops "LOADER/MODULE/" before a method. A slash before a digit is in a hidden class's name.
static struct str without_module(struct str method) {
    for (;;) {
        struct str rest = str_from(method, str_index(method, '/') + 1);
        if (!rest.len || is_digit(rest.ptr[0]))
            return method;
        method = rest;
    }
}

// METHOD(MODULE/FILE:LINE)
static bool add_frame(struct dump *d, struct str text) {
    struct frame frame = {.function = without_module(str_split(&text, '('))};
    if (!frame.function.len || !str_has(text, ")"))
        return dump_spoil(d, "a frame is not METHOD(PLACE)");
    if (collector_needs_lines(d->collector))
        dump_parse_place(str_basename(str_split(&text, ')')), &frame);
    return dump_push(d, &frame);
}

static bool add_thread_line(struct state *s, struct str line) {
    struct dump *d = &s->dump;
    if (str_eat(&line, "- ")) {
        // Locks are listed so, and so are the frames of jhsdb and jstack -F.
        if (str_has(line, ") @bci="))
            return add_frame(d, line);
    } else if (str_starts(line, "Carrying virtual thread")) {
        buf_set(&d->state, STR("RUNNABLE"));
    } else if (str_starts(line, "Mounted virtual thread")) {
        s->carrier_depth = d->frames.len;
    } else if (str_is(line, "...")) {
        return dump_push_gap(d);
    } else if (s->has_bare_frames && str_ends(line, ")")) {
        return add_frame(d, line);
    } else if (!str_starts(line, "JavaThread state:")) {
        d->thread.has_stray = true;
    }
    return true;
}

static bool set_state(struct dump *d, struct str text) {
    // After frames it belongs to another thread, whose first line is lost.
    if (!d->thread.is_open || d->thread.depth)
        return dump_spoil(d, "the line with this thread's name is missing");
    buf_set(&d->state, str_word(&text));
    return true;
}

// Takes a line between threads: the time, or the process id that jcmd prints.
static void note_heading(struct dump *d, struct str line) {
    note_time(d, line);
    if (str_chop(&line, ":"))
        dump_set_pid(d, line);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct dump *d = &s->dump;
    line = str_trim(line);
    bool follows_blank = s->was_blank;
    s->was_blank = !line.len;
    if (str_eat(&line, "at ")) {
        if (follows_blank)
            return dump_spoil(d, "a blank line parts these frames from their thread");
        // Outside a thread, frames are those of a logged exception or of a deadlock.
        return !d->thread.is_open || add_frame(d, line);
    }
    if (!line.len)
        return close_thread(s);
    if (str_eat(&line, "java.lang.Thread.State:"))
        return set_state(d, line);
    if (str_starts(line, "\"") && str_has(str_from(line, 1), "\""))
        return start_thread(s, line);
    if (str_starts(line, "#") && is_digit(str_at(line, 1)) && str_has(line, " \""))
        return start_numbered_thread(s, line);
    if (str_starts(line, "Thread ") && str_has(line, ": (state = "))
        return start_forced_thread(s, line);
    if (str_starts(line, "Full thread dump"))
        s->awaits_end = true;
    if (str_starts(line, "JNI global ref")) {
        s->awaits_end = false;
        return close_thread(s);
    }
    if (d->thread.is_open)
        return add_thread_line(s, line);
    note_heading(d, line);
    return true;
}

static bool finish(struct state *s) {
    bool is_cut = s->awaits_end && s->dump.thread.is_open;
    if (is_cut && !dump_spoil(&s->dump, "the dump is cut short within a thread"))
        return false;
    if (s->carrier_depth && !close_thread(s))
        return false;
    return dump_finish(&s->dump, "give the output of jstack PID or jcmd PID Thread.print");
}

static bool read_jstack(struct input *in, struct collector *collector) {
    struct state s = {0};
    dump_init(&s.dump, in, collector);
    bool ok = read_each_line(in, collector, accept_line, &s) && finish(&s);
    dump_free(&s.dump);
    return ok;
}

const struct reader jstack_reader = {.read = read_jstack};
