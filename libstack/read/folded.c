// Folded text and events, read back.
#include "model/lines.h"
#include "read/reader.h"

static bool is_recognised(struct str head) {
    size_t readable = 0, lines = 0;
    for (struct str line; sniff_line(&head, &line); lines++)
        readable += line_is_event(line) || line_is_folded(line);
    return readable * 10 > lines;
}

static enum verdict sniff(struct str head) {
    return is_recognised(head) ? VERDICT_SURE : VERDICT_NO;
}

static bool read_lines(struct input *in, struct collector *collector) {
    return collector_read_own_text(collector, in);
}

const struct reader folded_reader = {.read = read_lines, .sniff = sniff};
