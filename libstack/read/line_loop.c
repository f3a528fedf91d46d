#include "read/line_loop.h"

bool read_each_line(struct input *in, struct collector *collector, line_handler *accept,
                    void *state) {
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!accept(state, line) || !collector_pause_if_idle(collector, in))
            return false;
    return !in->failed;
}

bool refuse_line(const struct input *in, const char *fault) {
    return diag_fail(in->diag, "%s:%" PRIu64 ": %s", in->name, in->line, fault);
}
