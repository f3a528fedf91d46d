#include "read/valgrind_frame.h"

static struct str if_known(struct str text) {
    return str_is(text, "???") ? STR("") : text;
}

// Takes what is between the parentheses. Returns false if that is no place, but part of a name.
static bool parse_place(struct str place, struct frame *frame) {
    if (str_eat(&place, "in ")) {
        frame->object = place;
        return true;
    }
    if (!str_chop_line_number(&place, &frame->line))
        return false;
    str_chop_line_number(&place, &frame->line); // if there is another, the first was a column
    frame->file = if_known(place);
    return true;
}

struct frame valgrind_parse_frame(struct str text) {
    struct frame frame = {0};
    if (str_last(text) == ')') {
        size_t opening = str_find_opening(text);
        struct str function = str_upto(text, opening);
        struct str place = str_from(text, opening + 1);
        if (str_chop(&function, " ") && str_chop(&place, ")") && parse_place(place, &frame))
            text = str_trim_end(function);
    }
    frame.function = if_known(text);
    return frame;
}
