// The output of elfutils' eu-stack, with any of its options.
#include "read/dumps/dump.h"
#include "read/reader.h"

struct state {
    struct dump dump;
    // The latest frame is held, since later lines give its place and show whether it is inlined.
    bool is_holding;
    uint64_t address;
    struct buf symbol;
    struct buf object;
    struct buf place;
    // The first symbol at that address. When it comes again, that is recursion and not inlining.
    struct buf innermost;
};

// FILE:LINE[:COLUMN]
static void parse_place(struct str text, struct frame *frame) {
    if (dump_parse_place(text, frame))
        dump_parse_place(frame->file, frame);
}

static bool push_held(struct state *s, unsigned flags) {
    if (!s->is_holding)
        return true;
    s->is_holding = false;
    if (s->symbol.failed || s->object.failed || s->place.failed || s->innermost.failed)
        return false;
    struct frame frame = {.function = buf_str(&s->symbol),
                          .object = buf_str(&s->object),
                          .address = s->address,
                          .flags = flags | FRAME_HAS_ADDRESS};
    parse_place(buf_str(&s->place), &frame);
    return dump_push_native(&s->dump, frame);
}

// Removes " - OBJECT" from the end of a frame, and returns the object.
static struct str take_object(struct str *text) {
    if (str_index(*text, '-') == text->len)
        return STR("");
    size_t dash = str_find(*text, " - ");
    struct str object = str_from(*text, dash + strlen(" - "));
    *text = str_upto(*text, dash);
    return object;
}

// #NUMBER ADDRESS [- 1] [SYMBOL] [- OBJECT]
static bool add_frame(struct state *s, struct str line) {
    struct str number = str_from(str_word(&line), 1);
    str_take(&line, is_blank);
    if (!str_eat(&line, "0x"))
        return push_held(s, 0) && dump_spoil(&s->dump, "a frame has no address");
    uint64_t address = str_take_hex(&line);
    if (str_is(line, " - 1") || str_starts(line, " - 1 "))
        line = str_from(line, strlen(" - 1"));
    struct str object = take_object(&line);
    struct str symbol = str_trim(line);

    bool holds_callee =
        s->is_holding && address == s->address && !str_eq(symbol, buf_str(&s->innermost));
    if (!push_held(s, holds_callee ? FRAME_IS_INLINED : 0))
        return false;
    if (!holds_callee)
        buf_set(&s->innermost, symbol);
    s->is_holding = true;
    s->address = address;
    buf_set(&s->symbol, symbol);
    buf_set(&s->object, object);
    s->place.len = 0;
    return dump_expect_number(&s->dump, number);
}

static bool start_thread(struct dump *d, struct str text) {
    if (!dump_open(d))
        return false;
    dump_set_tid(d, str_take(&text, is_digit));
    return true;
}

static bool start_process(struct dump *d, struct str text) {
    if (!dump_close(d))
        return false;
    dump_set_pid(d, str_word(&text));
    return true;
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct dump *d = &s->dump;
    struct str text = str_trim(line);
    if (str_starts(text, "#") && is_digit(str_at(text, 1)))
        return add_frame(s, text);
    if (str_eat(&text, "TID "))
        return push_held(s, 0) && start_thread(d, text);
    if (str_eat(&text, "PID "))
        return push_held(s, 0) && start_process(d, text);
    if (!s->is_holding)
        return true;
    if (is_blank(str_at(line, 0))) {
        // A line in brackets has the build-id.
        if (text.len && !str_starts(text, "["))
            buf_set(&s->place, text);
        return true;
    }
    if (str_has(text, "shown max number of frames"))
        return push_held(s, 0) && dump_push_gap(d);
    return true;
}

static bool read_eu_stack(struct input *in, struct collector *collector) {
    struct state s = {0};
    dump_init(&s.dump, in, collector);
    bool ok = read_each_line(in, collector, accept_line, &s) && push_held(&s, 0) &&
              dump_finish(&s.dump, "give the output of eu-stack -p PID");
    dump_free(&s.dump);
    buf_free(&s.symbol);
    buf_free(&s.object);
    buf_free(&s.place);
    buf_free(&s.innermost);
    return ok;
}

const struct reader eu_stack_reader = {.read = read_eu_stack};
