#include "model/event_detect.h"

#include "model/line_shape.h"

enum { LINES_TO_JUDGE = 200, BYTES_TO_JUDGE = 4 << 20 };

// What the first lines of an input have shown so far.
struct tally {
    size_t bytes;  // how far the buffer has been judged
    size_t lines;  // all lines in those bytes
    size_t events; // the events among them
    size_t stacks; // and the folded lines with several frames, which no stray message resembles
};

static void count_line(struct tally *tally, struct str line) {
    tally->lines++;
    if (line_is_comment(line))
        return;
    if (line_is_event(line))
        tally->events++;
    else if (line_is_folded(line) && str_has(line, ";"))
        tally->stacks++;
}

// Counts the next line. Returns whether another may follow it.
static bool count_next_line(struct tally *tally, struct input *in) {
    size_t end = tally->bytes;
    for (;;) {
        end += str_index(str_from(input_buffered(in), end), '\n');
        bool is_whole = end < input_buffered(in).len;
        if (is_whole || end > MAX_LINE || input_more(in) != READ_DATA)
            break;
    }
    struct str line = str_from(str_upto(input_buffered(in), end), tally->bytes);
    count_line(tally, line);
    tally->bytes = end + 1;
    return end < input_buffered(in).len;
}

static bool would_wait(const struct tally *tally, const struct input *in) {
    bool has_line = str_has(str_from(input_buffered(in), tally->bytes), "\n");
    return !has_line && !input_ready(in, 0);
}

bool input_holds_events(struct input *in, bool is_live) {
    struct tally tally = {0};
    while (tally.lines < LINES_TO_JUDGE && tally.bytes < BYTES_TO_JUDGE) {
        bool has_only_events = tally.events > 0 && tally.stacks == 0;
        if (is_live && has_only_events && would_wait(&tally, in))
            break;
        if (!count_next_line(&tally, in))
            break;
    }
    return tally.events > tally.stacks;
}

bool refuse_weightless_events(const struct input *in, const char *tool) {
    const char *source = strcmp(in->name, "<stdin>") == 0 ? "FILE" : in->name;
    return diag_fail(
        in->diag,
        "%s: these are events without a weight field; run: stackweight --by FIELD %s | %s",
        in->name, source, tool);
}
