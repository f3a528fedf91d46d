// A call tree in CSV, whose columns are found by their headings. Headings match whatever their case
// and blanks.
#pragma once

#include "collect/collector.h"
#include "read/reports/cells.h"

// A column of self weights.
struct weight_column {
    const char *heading;
    const char *inclusive; // the heading of the same weight with callees; may be NULL
    const char *metric;
    const char *unit;
    const char *suffix; // what a cell may end in; may be NULL
    enum number_kind kind;
    unsigned factor; // from the cell's unit to `unit`; 0 stands for 1
};

// What one profiler's table is like.
struct table_layout {
    const char *profiler; // its name, for messages
    const char *level;    // the heading of the depth, or NULL if functions are indented
    const char *function; // the heading of the function's name
    const char *module;   // the heading of its binary, which a table may lack
    const char *file;     // the heading of its source file, which a table may lack
    const char *root;     // the name of a root that is no function, or NULL if level 0 never is one
    const struct weight_column *weights; // the first that a table has is the default
    size_t weight_count;                 // at most MOST_METRICS
    const char *cure;                    // how to export a table that can be read
};

// Reads an input of one or more such tables.
bool read_table(struct input *in, struct collector *collector, const struct table_layout *layout);
