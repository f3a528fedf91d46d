// Sums event text into a profile, for the tools that draw, rank or compare.
#pragma once

#include "model/event_parse.h"
#include "model/folded.h"
#include "model/location.h"
#include "model/metric_table.h"
#include "model/sample_log.h"

// Where events are to go. Everything that it points to is borrowed.
struct event_sum_options {
    struct profile *profile;  // This takes the names, the unit, the period and the weights.
    struct diff_guess *guess; // The same guess that folded inputs of this profile go through.
    struct sample_log *log;   // If this is not NULL, it takes the samples in place of the profile.
    const char *metric;       // The argument of --metric, or NULL for the first kind with a stack.
    const char *tool;         // The name of the tool, for the pipelines that messages suggest.
    int threads;              // How many threads may parse.
};

// The state of reading one or more inputs, which all give the same kind of event.
struct event_sum {
    struct event_sum_options options; // A copy of what event_sum_init was given.
    struct metric_table kinds;        // The kinds of event so far, tallied for the current input.
    struct event_parser parser;       // This holds the text of the current event.
    struct location_parser locations; // This holds the text of its place.
    bool states_unit;                 // The current input has a "# unit:" comment.
    bool states_period;               // It has a "# period:" comment.
    uint64_t weighed;                 // How many of its events were added.
    uint64_t weightless;              // How many would have been, if they had had a weight.
};

// Prepares for the first input.
void event_sum_init(struct event_sum *sum, const struct event_sum_options *options);
// Adds an input that holds events. Fails, with the pipeline to use, if they have no weights.
bool event_sum_read(struct event_sum *sum, struct input *in);
// Call this after the last input, whose name it takes. Fails if --metric matched no event.
bool event_sum_finish(struct event_sum *sum, const char *input_name, struct diag *diag);
// Frees what the sum holds, but not the profile or the log.
void event_sum_free(struct event_sum *sum);
