// Turns a line of our own text back into an event.
#pragma once

#include "model/event.h"
#include "model/lines.h"

// Holds the text of the latest event, where that is not simply a part of its line. The zero value
// is ready.
struct event_parser {
    struct buf name;   // The event's name, if it had escapes.
    struct buf comm;   // Its thread's name, if that had escapes.
    struct buf fields; // The fields that are not standard.
};

// Fills `event` from a line, which it borrows from. A folded line gives an event with only a
// weight. Sets `fault` to what is wrong with the line, or to NULL. Fails only for lack of memory.
bool event_parse(struct event_parser *parser, const struct stack_line *line, struct event *event,
                 const char **fault);
// Frees what the parser holds.
void event_parser_free(struct event_parser *parser);
