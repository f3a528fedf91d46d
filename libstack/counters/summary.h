// The least, mean and greatest value of each counter, in memory that does not grow with samples.
#pragma once

#include "base/buf.h"
#include "base/intern.h"

// The most characters in a sparkline.
enum { SPARK_WIDTH = 32 };

// One counter of one process.
struct series {
    struct str name;            // It lies in the summary's `keys`.
    struct str pid;             // So does this.
    uint64_t count;             // It has so many samples.
    double least, greatest;     // These are the extremes of their values.
    long double sum;            // This is the sum of their values.
    int64_t peak_ns;            // The greatest value was first reached then.
    double sparks[SPARK_WIDTH]; // This has the greatest value in each stretch of samples.
    uint64_t stretch;           // A stretch has so many. It doubles when all `sparks` are used.
};

// All counters of a trace. The zero value is empty.
struct summary {
    struct intern keys;        // Each is a name, NUL, and a pid.
    VEC(struct series) series; // They are in the order of their keys.
    struct buf key;            // Any function may overwrite this.
};

// Adds a sample, and copies its text if the series is new. Returns false if memory runs out.
bool summary_add(struct summary *summary, struct str name, struct str pid, int64_t ns,
                 double value);
// Appends a table with a row for each series.
void summary_format(const struct summary *summary, bool sparklines, struct buf *out);
// Frees what the summary holds.
void summary_free(struct summary *summary);
