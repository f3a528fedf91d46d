// The metrics that an input turns out to have, and the choice among them.
#pragma once

#include "base/diag.h"
#include "base/intern.h"
#include "model/weight.h"

// Whether a metric is taken when --metric names none.
enum metric_role {
    METRIC_IF_FIRST,   // if it is the first to have a sample
    METRIC_ALWAYS,     // beside any others, as strace's calls are
    METRIC_ON_REQUEST, // never, as a bpftrace map without stacks is not
};

// One kind of sample, as a reader declares it: a perf event, a map, a sample type.
struct metric_spec {
    struct str name; // empty if the format has only one kind, which is then always taken
    struct str unit; // empty if the input states none
    enum metric_role role;
    bool is_sampled; // each weight is that of one sample, and no sum; so their mean is the period
    weight_t period; // for sums: the weight of one sample, if the input states it, and else 0
};

// What the table knows of one metric.
struct metric {
    struct metric_spec spec; // its text belongs to the table, and ends in NUL
    uint32_t group;          // metrics that share one count as one, like a hybrid CPU's halves
    enum { METRIC_UNDECIDED, METRIC_TAKEN, METRIC_LEFT } verdict;
    uint64_t samples;         // how many were tallied
    weight_t total;           // and their sum
    uint64_t earlier_samples; // how many of them came before metric_table_start_input
    weight_t earlier_total;   // and the sum of those
};

struct metric_table {
    const char *wanted; // the argument of --metric, or NULL
    bool takes_all;     // without --metric, every metric is taken, and not just the first

    VEC(struct metric) metrics; // by id
    struct intern names;        // the metrics' names, under the same ids
    struct intern groups;       // the names under which metrics are counted
    struct intern units;        // every unit that was stated
    uint32_t latest;            // the metric last declared, which usually comes again
    uint32_t default_group;     // that of the first metric with a sample; NO_ID until then
};

// Makes an empty table. `wanted` and `takes_all` are as in the struct.
void metric_table_init(struct metric_table *table, const char *wanted, bool takes_all);
// Frees what the table holds.
void metric_table_free(struct metric_table *table);

// Notes that another input begins, whose period is to be found by itself.
void metric_table_start_input(struct metric_table *table);

// Declares a metric, or finds it again by its name. Returns its id, or NO_ID if memory runs out.
uint32_t metric_table_declare(struct metric_table *table, const struct metric_spec *spec);
// Returns whether a metric's samples are used. Asking may make it the default, so ask only of a
// metric that has a sample.
bool metric_table_takes(struct metric_table *table, uint32_t id);
// Counts one sample of a metric, whether or not it is taken.
void metric_table_tally(struct metric_table *table, uint32_t id, weight_t weight);

// Fails, naming the metrics that there are, if --metric matches none of them.
bool metric_table_check_wanted(struct metric_table *table, const char *input_name,
                               struct diag *diag);
// Warns if metrics with samples were left out although the user chose none.
void metric_table_warn_of_others(const struct metric_table *table, const char *input_name,
                                 struct diag *diag);

// Returns what the weights of the taken metrics count, for input that does not say: "ns" for
// perf's clock events, and else the event's name. It is empty if that is not known.
struct str metric_table_implied_unit(const struct metric_table *table);
// Returns whether all the taken samples are of one kind.
bool metric_table_is_uniform(const struct metric_table *table);
// Returns whether samples were taken, and all were single ones and no sums.
bool metric_table_is_sampled(const struct metric_table *table);
// Returns the mean weight of one taken sample of the current input, or 0 if that is not known.
weight_t metric_table_period(const struct metric_table *table);
