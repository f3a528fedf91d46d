// The command's side of a collector: it makes one, leads it through the inputs and takes the
// result.
#pragma once

#include "collect/collector.h"
#include "model/folded.h"
#include "model/window.h"

// What the user said about inlined functions.
enum inlining { INLINE_DEFAULT, INLINE_YES, INLINE_NO };

// A sample as a sink gets it. The stacks last for the call; the ids in them, and the table, last as
// long as the collector.
struct taken_sample {
    const struct frame_table *table;
    // Ids in `table`, from the root, which may be a label. There may be none. An inlined frame
    // follows the one that it was inlined into, whose line is the call site, and shares its offset.
    struct stack frames;
    struct stack names; // the same frames, one for one, as the ids of names in the profile
    weight_t weight;
    // It is from our own text. Its frames have only names, except that the leaf has whatever place
    // the event's fields give. So callers' lines are unknown, and so is what was inlined.
    bool only_leaf_is_placed;
};

// Takes the samples in place of the profile, which still gets the names and the header.
struct sample_sink {
    // Returning false stops with a failure.
    bool (*take)(void *context, const struct taken_sample *sample);
    void *context;
};

// What the user asked of a command that reads profilers' output. The zero value asks for nothing.
struct read_options {
    const char *format; // NULL to detect it
    struct reading_options reading;

    const char *metric;   // NULL for the input's default
    const char *unit;     // NULL for the input's own
    struct window window; // of --time
    enum diff_mode diff;  // whether our own text has two weights a line
    bool list;            // only count what each metric has
    bool count;           // each sample weighs one
    bool locations;       // events get the place of their leaf
    bool header;          // state the unit and period, where they follow from the input

    struct frame_style style; // what shows in a frame's name
    enum inlining inlining;
    bool merge_tiers; // give all tiers of a JIT-compiled function one name
    bool pid, tid;    // add these ids to the root frame
    bool no_comm;     // leave out the process's name

    // If this has a function, frames get all that is known of their places.
    struct sample_sink sink;
};

// Makes a collector that adds to `profile`, or writes events to `events` if that is not NULL.
// All arguments must outlast it. Returns NULL on failure.
struct collector *collector_new(const struct read_options *options, struct profile *profile,
                                struct output *events, struct diag *diag);
// Frees a collector, which may be NULL. The profile stays.
void collector_free(struct collector *c);

// Call this before a reader starts on an input.
void collector_start_input(struct collector *c, const char *name);
// Call this when it has succeeded. It warns of options that could do nothing for that input,
// and fails if the input lacks what --level needs.
bool collector_end_input(struct collector *c);
// Completes the profile. Fails if nothing was taken, and names the metrics that were left out.
bool collector_finish(struct collector *c);
// Writes the table of --list.
bool collector_list(const struct collector *c, struct output *out);
