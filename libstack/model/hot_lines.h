// The weight that each stack has on each source line, and the text around the heaviest lines.
#pragma once

#include "model/sample_log.h"
#include "model/source_files.h"

// The bounds on the text that is kept.
enum {
    MOST_HOT_LINES = 2000,   // so many of the heaviest lines get their text
    HOT_LINE_CONTEXT = 3,    // with so many lines on either side
    LONGEST_KEPT_LINE = 240, // each cut to so many bytes
};

// The sum of the samples that have one stack and one place.
struct line_sum {
    uint32_t stack;            // an id among the log's stacks
    struct sample_place place; // which is known
    weight_t weight;           // exactly
};

// One line of a file.
struct kept_line {
    uint32_t number; // from 1
    struct str text; // any bytes
};

// What is kept of one file.
struct excerpt {
    const char *note;            // NULL, or why the text is missing or in doubt; a static phrase
    VEC(struct kept_line) lines; // in rising order
};

// The zero value is empty.
struct hot_lines {
    const struct sample_log *log; // borrowed; it has the stacks and the files' paths
    VEC(struct line_sum) sums;    // in the order of their first samples
    id_vec sample_sums;           // by sample: the index of its sum, or NO_ID if it has no place
    VEC(struct excerpt) excerpts; // by the id of a file in the log
    struct intern texts;          // owns the text of the lines
};

// Sums a log that has kept its places, and reads the source files. Warns of those that are missing
// or may have changed. Fails only for lack of memory.
bool hot_lines_gather(struct hot_lines *hot, const struct sample_log *log,
                      const struct source_search *search, struct diag *diag);
// Frees what has been gathered, even after a failure.
void hot_lines_free(struct hot_lines *hot);
