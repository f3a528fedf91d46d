#include "read/line_loop.h"

bool read_each_line(struct input *in, struct collector *collector, line_handler *accept,
                    void *state) {
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!accept(state, line) || !collector_pause_if_idle(collector, in))
            return false;
    return !in->failed;
}
