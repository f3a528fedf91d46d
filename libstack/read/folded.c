// Folded text and events, read back.
#include "model/lines.h"
#include "read/reader.h"

static bool sniff(struct str head) {
    size_t readable = 0, lines = 0;
    for (struct str line; sniff_line(&head, &line); lines++)
        readable += line_is_event(line) || line_is_folded(line);
    return readable * 10 > lines;
}

static bool read_lines(struct input *in, struct collector *collector) {
    return collector_read_own_text(collector, in);
}

const struct reader folded_reader = {"folded", sniff, read_lines};
