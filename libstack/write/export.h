// What the writers of other viewers' formats start from, and what they share.
#pragma once

#include "base/output.h"
#include "model/sample_log.h"

// A profile on its way out. All that it points to is borrowed.
struct export_job {
    const struct profile *profile; // The names and the header.
    const struct sample_log *log;  // Every sample, and every folded stack as a sample.
    const char *producer;          // Our name and version, for formats that record them.
    struct output *out;            // Where the file goes.
    struct diag *diag;             // Where warnings and failures go.
};

// A format that can be written.
struct writer {
    const char *name;                            // The argument of --to.
    bool is_binary;                              // Whether it is unfit for a terminal.
    bool needs_places;                           // Whether the log should keep places.
    bool needs_fields;                           // Whether the log should keep fields.
    bool (*write)(const struct export_job *job); // Writes the whole file.
};

// The formats, each from the file of its name.
extern const struct writer pprof_writer, speedscope_writer, chrome_writer;

// Adds the stacks that were read as folded text to the log, as samples without time or thread.
// Fails for a diff, which none of the formats can hold.
bool export_gather(const struct profile *profile, struct sample_log *log, struct diag *diag);

// A unit of time.
struct time_unit {
    const char *name;      // As our own formats spell it.
    const char *long_name; // As pprof and speedscope do.
    int64_t ns;            // Its length.
};

// Returns the profile's unit if that is one of time, or else NULL.
const struct time_unit *export_time_unit(const struct export_job *job);
// Returns the unit that is a thousandth of this one, or NULL for ns.
const struct time_unit *time_unit_finer(const struct time_unit *unit);

// What decides whether a format can hold the weights.
struct weight_survey {
    int64_t scale;     // The least power of ten that makes all of them whole.
    weight_t size;     // Their sum without signs, as weight_add gives it.
    bool has_negative; // Whether any is below zero.
};

// Looks at all weights.
struct weight_survey export_survey(const struct export_job *job);
// Returns whether the weights add up to no more than `limit` after multiplying them by `factor`.
bool survey_fits(const struct weight_survey *survey, int64_t factor, int64_t limit);

// Returns a sample's weight.
static inline weight_t export_weight(const struct export_job *job, const struct sample *sample) {
    return sample_log_amount(job->log, sample).weight;
}

// Returns the frame that a name stands for. What --srcline appends becomes its file and line.
struct frame frame_of_name(struct str name);

// Reports it as a loss if only some samples have times, since none of the times can then be used.
bool export_check_times(const struct export_job *job);
// Reports it as a loss if names are not UTF-8, which JSON needs.
bool export_check_utf8(const struct export_job *job);
