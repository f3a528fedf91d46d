// The tracebacks of Python's faulthandler. A program's own output may lie between them.
#include "base/unicode.h"
#include "read/dumps/dump.h"
#include "read/reader.h"

enum { LAST_ASCII = 0x7f };

struct state {
    struct dump dump;
    struct buf function; // room for a name whose escapes are undone
    struct buf file;     // the same for its file
};

// Returns how many digits follow a backslash and this letter, or 0 if they start no escape.
static size_t escape_digits(char letter) {
    switch (letter) {
    case 'x':
        return strlen("ff");
    case 'u':
        return strlen("ffff");
    case 'U':
        return strlen("0010ffff");
    default:
        return 0;
    }
}

// Undoes the escapes of characters beyond ASCII. Other backslashes belong to Windows paths.
static struct str unescape(struct buf *out, struct str text) {
    if (str_index(text, '\\') == text.len)
        return text;
    out->len = 0;
    for (;;) {
        size_t backslash = str_index(text, '\\');
        buf_add(out, str_upto(text, backslash));
        if (backslash == text.len)
            return buf_str(out);
        text = str_from(text, backslash + 1);
        size_t count = escape_digits(str_at(text, 0));
        struct str digits = str_upto(str_from(text, 1), count);
        uint64_t code = 0;
        bool is_escape = count && digits.len == count && str_to_hex(digits, &code);
        if (is_escape && code > LAST_ASCII && code <= LAST_CODE_POINT) {
            buf_utf8(out, (uint32_t)code);
            text = str_from(text, 1 + count);
        } else {
            buf_char(out, '\\');
        }
    }
}

// "FILE", line LINE in FUNCTION, where ??? stands for any part that is unknown
static bool add_frame(struct state *s, struct str text) {
    struct str file = str_upto(text, str_find(text, ", line "));
    text = str_from(text, file.len + strlen(", line "));
    struct str line = str_word(&text);
    if (!str_eat(&text, " in "))
        return dump_spoil(&s->dump, "a frame is not File \"FILE\", line LINE in FUNCTION");

    struct frame frame = {0};
    if (!str_is(text, "???"))
        frame.function = unescape(&s->function, text);
    if (str_eat(&file, "\"") && str_chop(&file, "\""))
        frame.file = unescape(&s->file, file);
    str_to_u64(line, &frame.line);
    return !s->function.failed && !s->file.failed && dump_push(&s->dump, &frame);
}

// "Thread ID [NAME]", "Current thread ID [NAME]" or "Stack"
static bool start_thread(struct dump *d, struct str heading) {
    if (str_ends(heading, "C stack trace"))
        return dump_close(d);
    if (!dump_open(d))
        return false;
    heading = str_from(heading, str_find(heading, "hread 0x") + strlen("hread"));
    dump_set_tid(d, str_word(&heading));
    if (str_eat(&heading, " [") && str_chop(&heading, "]"))
        buf_set(&d->name, heading);
    return true;
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct dump *d = &s->dump;
    struct str text = str_trim(line);
    if (d->thread.is_open && str_eat(&text, "File "))
        return add_frame(s, text);
    if (str_chop(&text, " (most recent call first):"))
        return start_thread(d, text);
    // The frames of an exception look much like ours.
    if (!text.len || str_ends(text, "(most recent call last):"))
        return dump_close(d);
    if (str_is(text, "...") && d->thread.is_open)
        return dump_push_gap(d);
    if (str_is(text, "..."))
        return damage_note(&d->damage, d->in->line, "faulthandler left out the remaining threads");
    if (str_starts(text, "File \"") && !str_has(text, ", in ") && str_has(text, " in "))
        return dump_spoil(d, "the line that starts this thread is missing");
    if (d->thread.depth)
        d->thread.has_stray = true;
    return true;
}

static bool read_faulthandler(struct input *in, struct collector *collector) {
    struct state s = {0};
    dump_init(&s.dump, in, collector);
    bool ok = read_each_line(in, collector, accept_line, &s) &&
              dump_finish(&s.dump, "give the output of faulthandler.dump_traceback()");
    dump_free(&s.dump);
    buf_free(&s.function);
    buf_free(&s.file);
    return ok;
}

const struct reader faulthandler_reader = {.read = read_faulthandler};
