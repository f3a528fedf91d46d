// The profile inside an SVG. stacktools-formats(5) defines it, and viewer/decode.js reads it too.
// packed.c and packed_sections.c write it, and packed_read.c and packed_samples.c read it.
#pragma once

#include "base/input.h"
#include "base/output.h"
#include "model/hot_lines.h"
#include "model/sample_log.h"
#include "model/tree.h"

// The element that holds the profile, and those inside it that hold one compressed part each.
#define PACKED_OPENING "<metadata id=\"stacktools-profile\" data-version=\""
#define PACKED_CLOSING "</metadata>"
#define PACKED_PART_OPENING "<part>"
#define PACKED_PART_CLOSING "</part>"

// The versions of the format. The second is written only where there is a section to write.
enum { PACKED_ROWS_ONLY = 1, PACKED_WITH_SECTIONS = 2 };
// The most bytes that a part may inflate to.
enum { PACKED_PART_SIZE = 1 << 20 };

// Numbers are stored seven bits to a byte, lowest first. The top bit says that another byte
// follows.
enum { PACKED_DIGIT_BITS = 7, PACKED_DIGIT_MASK = 0x7f, PACKED_MORE = 0x80 };

// The flags with which a profile starts.
enum {
    PACKED_DIFF = 1 << 0,    // Each row has a weight before, too.
    PACKED_ORDERED = 1 << 1, // It is a flame chart, in the order of its samples or else its rows.
};

// The tags of the sections.
enum packed_tag {
    PACKED_SAMPLES = 1,      // each sample's time, row, thread, weight and duration
    PACKED_THREAD_NAMES = 2, // the name that each sample's thread had, where threads change names
    PACKED_SOURCE = 3,       // the weights of source lines, and their text
    PACKED_RUNS = 4,         // a diff's periods and scale, and the weights of its runs
};

// The flags that say what is known of a thread.
enum { PACKED_HAS_PID = 1 << 0, PACKED_HAS_TID = 1 << 1, PACKED_HAS_NAME = 1 << 2 };

// What is written besides the rows. All of it is borrowed.
struct packed_contents {
    const uint32_t *colors;           // by a name's id
    const struct sample_log *samples; // NULL, or timed ones that sample_log_sum made the rows of
    const struct hot_lines *source;   // NULL, or the lines of the samples that are in the rows
    bool has_runs;                    // packed_runs_are_needed holds for the profile
    bool is_chart;                    // the samples are to be shown as a flame chart
};

// Writes the whole element. `tree` must be indexed, run from the root, and have every row of its
// profile. Fails if memory runs out or the output fails.
bool packed_write(const struct tree *tree, const struct packed_contents *contents, int threads,
                  struct output *out);

// What is known of a profile before its rows or samples are handed over.
struct packed_head {
    unsigned flags;                      // PACKED_DIFF and PACKED_ORDERED
    struct str unit;                     // of the weights; may be empty
    bool has_samples;                    // samples follow in place of the rows
    struct str event_name;               // their kind; may be empty
    int64_t first_time;                  // the earliest of their times
    const struct profile_header *header; // a diff's periods, scale and runs, but no unit
};

// The orders in which samples can be handed over.
enum packed_order {
    PACKED_BY_TIME,   // all threads together
    PACKED_BY_THREAD, // thread by thread, the earliest first, and then by time
};

// What packed_read hands a profile to. Texts and stacks last only for the call, and a failure of
// any of the functions ends the reading.
struct packed_sink {
    // This is passed to each of the functions.
    void *context;
    // Called once, first.
    bool (*start)(void *context, const struct packed_head *head);
    // Returns the id by which stacks are to refer to a name, or NO_ID on failure.
    uint32_t (*add_name)(void *context, struct str name);
    // Takes one row. In a diff, `columns` has a weight for each run, or else for each side.
    bool (*add_row)(void *context, struct stack stack, const weight_t *columns, weight_t weight);
    // Takes one sample, which has a time and a weight. `duration` is NULL if it has none.
    bool (*add_sample)(void *context, const struct event *event, const int64_t *duration);
    // The order for the samples of a flame chart. Others come by time.
    enum packed_order chart_order;
};

// Reads the profile whose PACKED_OPENING has just been consumed. The sink hears nothing of a
// profile that is damaged or too large, and the input's diag describes such a failure.
bool packed_read(struct input *in, const struct packed_sink *sink);
