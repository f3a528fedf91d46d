// Folded text and events, read back.
#include "model/sign.h"
#include "read/reader.h"

// Text is not worth trying unless more than one line in so many can be read.
enum { LINES_PER_READABLE = 10 };

// Text that is all as we write it is known before any sniffer is asked. This one judges the rest.
static enum verdict sniff(struct str head) {
    size_t lines = 0;
    size_t readable = 0;
    size_t clear = 0;
    struct str line;
    while (sniff_line(&head, &line)) {
        lines++;
        if (line_is_event(line) || line_is_folded(line))
            readable++;
        if (line_is_clear_stack(line))
            clear++;
    }
    if (readable * LINES_PER_READABLE <= lines)
        return VERDICT_NO;
    return clear * 2 > readable ? VERDICT_SURE : VERDICT_MAYBE;
}

static bool read_lines(struct input *in, struct collector *collector) {
    return collector_read_own_text(collector, in);
}

const struct reader folded_reader = {.read = read_lines, .sniff = sniff};
