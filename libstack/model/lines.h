// Reads the project's own text, line by line and on several threads: folded stacks and events.
#pragma once

#include "base/damage.h"
#include "model/line_chunk.h"
#include "model/line_shape.h"
#include "model/profile.h"

// What to do with the lines of an input. Members that a caller leaves zero ask for nothing.
struct line_reader {
    struct profile *profile; // takes the names, the header, and the columns that "# runs:" states
    int threads;             // the most that may be used
    bool ignores_unit;       // the weights will not be used, so their unit and period say nothing
    bool never_diff;         // the user says that a number before the weight belongs to the name
    enum diff_side side;     // the side of a diff that the input gives, which takes its period

    // Takes each line, in order. It counts the line as good in `damage`, or notes its fault there.
    // Returning false stops with a failure.
    bool (*accept)(struct line_reader *reader, const struct stack_line *line);
    // Takes the text of each comment, after its '#' and without blanks around it. It may be NULL.
    bool (*comment)(struct line_reader *reader, struct str text);
    // Is called before input may have to be waited for. It may be NULL.
    bool (*pause)(struct line_reader *reader);
    void *context; // for those functions

    struct damage damage; // set by lines_read; the caller reports it
    bool declared_folded; // set by lines_read: the input said "# format: folded"
};

// Reads an input to its end, and merges its comments into the profile's header as they come.
// Fails if a comment is wrong, or does not fit what the profile holds already.
bool lines_read(struct line_reader *reader, struct input *in);
