// Where readers hand their samples. It applies the choice of metric and time, and builds the
// profile.
#pragma once

#include "collect/options.h"
#include "model/event.h"

#define NO_SAMPLES_IN_DIFF                                                                         \
    "this is a diff, which has no samples; leave out --events, --count, --metric and --time"

// One kind of sample in the input: a perf event, a map, a sample type.
struct metric {
    uint32_t group;   // in the collector's `groups`
    const char *unit; // "" if the input states none
    enum { METRIC_UNDECIDED, METRIC_TAKEN, METRIC_LEFT } verdict;
    uint64_t samples;
    weight_t total;
};

struct collector {
    const struct read_options *options;
    struct diag *diag;
    struct profile *profile;
    struct output *events; // takes the samples instead of the profile; may be NULL
    struct diff_guess diff;
    uint64_t taken; // samples that reached the profile or the events

    struct intern metric_names;
    VEC(struct metric) metrics;
    struct intern groups; // canonical names; metrics that share one count as one
    struct intern units;
    uint32_t latest; // the metric last looked up
    bool has_default;
    uint32_t default_group;

    const char *input_name;
    // The latest input whose samples had no weights, and the latest whose samples had.
    const char *counting_input, *measuring_input;
    id_vec merged_frames; // of an event, under --merge-tiers
    struct buf merged_name;
    bool has_first_time;
    int64_t first_time;
    uint64_t outside_window;
    const char *why_empty; // set by a reader that knows why it found no samples
};

bool collector_start(struct collector *c, const struct read_options *options,
                     struct profile *profile, struct output *events, struct diag *diag);
void collector_start_input(struct collector *c, const char *name);

// Declares a metric, or finds it again. Returns its id.
uint32_t collector_metric(struct collector *c, struct str name, struct str unit);
// Whether a metric's samples are used. Without --metric, the first one asked about is the default.
bool collector_takes(struct collector *c, uint32_t metric);
// Takes a metric beside the default one, unless --metric says otherwise.
void collector_take_by_default(struct collector *c, uint32_t metric);
// Counts a sample for --list, where a reader does not bother to build its stack.
void collector_tally(struct collector *c, uint32_t metric, weight_t weight);

// For a reader whose samples are not in time order: where a relative --time counts from.
void collector_set_first_time(struct collector *c, int64_t time);
// Narrows a stretch of time to its part within --time, which may be none.
void collector_clip(struct collector *c, int64_t *from, int64_t *to);

// Hands on a sample. One without a weight weighs 1.
bool collector_add(struct collector *c, uint32_t metric, const struct event *event);
// Hands on a row of a diff, whose weight is the one after.
bool collector_add_pair(struct collector *c, uint32_t metric, const struct event *event,
                        weight_t before);
// Hands on a record that is no sample, such as a context switch. Only --events shows it.
bool collector_add_side(struct collector *c, const struct event *event);
// Lets the events so far flow on, before a wait for input.
bool collector_pause(struct collector *c);
// The same, for readers that go line by line.
bool collector_pause_if_idle(struct collector *c, const struct input *in);

// Fails if nothing was taken, and names the metrics that were left out.
bool collector_finish(struct collector *c);
bool collector_list(const struct collector *c, struct output *out);
void collector_free(struct collector *c);
