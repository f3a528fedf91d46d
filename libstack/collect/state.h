// The inside of a collector. Only the files of this folder may include it.
#pragma once

#include "collect/control.h"

#define NO_SAMPLES_IN_DIFF                                                                         \
    "this is a diff, which has no samples; leave out --events, --count, --metric and --time"

// How frames become ids, and ids become names.
struct collected_frames {
    // Where frames are kept, a frame's id is its number in `table`. Otherwise it is the id of its
    // name in the profile, which spares each sample a look-up for every frame.
    bool are_kept;
    struct frame_table table;
    id_vec names;       // by kept frame: the id of its name
    VEC(bool) is_label; // by kept frame
    struct buf path;    // a frame's file in the making

    id_vec by_name; // by name of our own text: the kept frame that has only that name, or NO_ID
    id_vec placed;  // the current sample of our own text, as kept frames

    id_vec restyled;      // by name: what the options turn it into, or NO_ID if they drop it
    id_vec named, styled; // the current sample's stack after each of those two steps
    struct buf text;      // a name in the making

    // The latest root frame, since the next sample is usually the same thread's.
    struct buf root_name;
    struct buf next_root_name;
    uint32_t root;
};

struct collector {
    const struct read_options *options;
    struct diag *diag;
    struct profile *profile;    // holds the names, and takes the samples unless `events` does
    struct output *events;      // may be NULL
    struct event_writer writer; // formats them
    struct metric_table metrics;
    struct collected_frames frames;
    struct diff_guess diff;    // for our own text
    struct window window;      // a copy of the options', placed on the current input
    struct buf fields;         // those of a sample with several values
    struct buf located_fields; // an event's, with the place of its leaf
    uint64_t taken;            // samples that reached the profile or the events
    uint64_t outside_window;   // samples that --time left out
    bool window_cuts_switches; // it has left out a context switch from the events
    weight_t period;           // the largest mean weight of a sample in any input so far, or 0
    bool unit_is_written;      // to the events
    weight_t written_period;   // the latest that the events state, or 0

    // The latest input whose samples had no weights, and the latest whose samples had.
    const char *counting_input;
    const char *measuring_input;

    const char *input_name;
    uint64_t timeless;     // its summaries that --time left out
    bool input_has_roots;  // its reader has described a thread or a label
    bool input_has_code;   // it has described another frame, while frames are kept
    bool input_has_level;  // one of those had the object or file that --level asks for
    bool input_has_lines;  // one of those had a place for --srcline to show
    const char *why_empty; // set by a reader that knows why it found no samples
};

// Changes a stack from frames' ids to the ids of their names, and joins equal neighbours for
// --level. The result lasts until the next call.
bool frames_name_stack(struct collector *c, struct stack *stack);
// Changes a stack of our own text from the ids of names to those of kept frames. The leaf gets the
// place that `place` has. The result lasts until the next call.
bool frames_place_stack(struct collector *c, struct stack *stack, struct frame place);
// Returns whether the options change finished names: --merge-tiers and --no-inline do.
bool frames_need_restyling(const struct collector *c);
// Applies those options to a stack of names. The result lasts until the next call.
bool frames_restyle_stack(struct collector *c, struct stack *stack);
// Fails, saying that the input lacks what --level needs.
bool frames_refuse_level(const struct collector *c);
// Frees what the frames hold.
void frames_free(struct collected_frames *frames);

// The same as collector_add, for an event whose stack holds the ids of names.
bool samples_add_named(struct collector *c, uint32_t metric, const struct event *event);
// The same, where the leaf's place is needed, and is that of `place`.
bool samples_add_placed(struct collector *c, uint32_t metric, const struct event *event,
                        const struct frame *place);
// Writes to the events whatever the profile's header states, and they do not yet.
void samples_write_header(struct collector *c);
// Returns whether the options ask for something that only samples have, and a diff has not.
bool samples_are_needed(const struct collector *c);
