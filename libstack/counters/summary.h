// The least, mean and greatest value of each counter, in memory that does not grow with samples.
#pragma once

#include "base/buf.h"
#include "base/intern.h"

enum { SPARK_WIDTH = 32 };

struct series {
    struct str name, pid;
    uint64_t count;
    double least, greatest;
    long double sum;
    int64_t peak_ns;
    // The greatest value in each stretch of samples. When all are used, stretches double.
    double sparks[SPARK_WIDTH];
    uint64_t stretch;
};

// The zero value is empty.
struct summary {
    struct intern keys; // a name, NUL, and a pid
    VEC(struct series) series;
    struct buf key;
};

bool summary_add(struct summary *summary, struct str name, struct str pid, int64_t ns,
                 double value);
void summary_format(const struct summary *summary, bool sparklines, struct buf *out);
void summary_free(struct summary *summary);
