// The fields that give the place of an event's leaf: at_object, at_build_id, at_offset, at_file and
// at_line.
#pragma once

#include "model/frame.h"

// Appends those fields, as far as the frame knows them.
void location_format(struct buf *fields, const struct frame *frame);

// Holds the text of the latest location, where it had escapes. The zero value is ready.
struct location_parser {
    struct buf object, build_id, file;
};

// Sets the place of `frame` from an event's fields, which it borrows from. Sets `fault` to what is
// wrong with them, or to NULL. Fails only for lack of memory.
bool location_parse(struct location_parser *parser, struct str fields, struct frame *frame,
                    const char **fault);
// Frees what the parser holds.
void location_parser_free(struct location_parser *parser);
