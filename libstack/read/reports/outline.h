// A call tree that is printed a row for each node, with callees below their caller and one level
// deeper. This turns the rows into samples.
#pragma once

#include "base/damage.h"
#include "collect/native.h"

// The most metrics that a tree can have.
enum { MOST_METRICS = 8 };

// A row whose callees may still follow.
struct outline_row {
    size_t first_frame;            // the index at which its own frames start
    weight_t values[MOST_METRICS]; // its self weights, as far as they are known
};

// The tree being read. Start it with outline_init.
struct outline {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    bool is_inclusive;  // a row's values include those of its callees
    struct event event; // the process and thread of the open rows, which the reader may set
    id_vec frames;      // the stack of the open rows; the reader adds the newest row's frames

    uint32_t metrics[MOST_METRICS]; // the collector's ids; the first is the default
    size_t metric_count;
    VEC(struct outline_row) open; // the newest row and its callers, root first
    size_t root_level;            // the level of the tree's first row
    uint64_t rows;                // the number of rows in this tree
    weight_t sums[MOST_METRICS];  // the self weights of its closed rows
    struct intern known;          // descriptions of the functions seen so far
    id_vec known_frames;          // their frames, under the same numbers
    struct buf key;               // scratch for such a description
};

// What became of a row.
enum row_result {
    ROW_OPENED,  // It awaits its frames.
    ROW_SKIPPED, // It does not fit the tree, and has been counted as damage.
    ROW_FAILED,  // The diag says why.
};

// Makes an empty tree without metrics.
void outline_init(struct outline *o, struct input *in, struct collector *collector);
// Frees what the tree holds.
void outline_free(struct outline *o);

// Declares the metric of the next of each row's values. Call it before the tree's first row.
bool outline_add_metric(struct outline *o, const struct metric_spec *spec);

// Closes the rows at this level and deeper, and opens a new one with a value for each metric.
enum row_result outline_open(struct outline *o, size_t level, const weight_t *values);
// Gives the newest row a function as its frame.
bool outline_push(struct outline *o, const struct native_frame *frame);
// Counts an unreadable row as damage. Its callees will be skipped too. `fault` is static.
bool outline_skip(struct outline *o, size_t level, const char *fault);

// Closes all rows, which completes `sums`.
bool outline_close(struct outline *o);
// Reports a loss if the closed rows' sum for a metric is further than `slack` from what the report
// says that it is.
bool outline_check_sum(struct outline *o, size_t metric, weight_t stated, weight_t slack);
// Forgets the closed tree and its metrics, so that another report may follow.
void outline_restart(struct outline *o);
