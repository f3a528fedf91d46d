// Where readers hand over what they find. A reader declares metrics, describes frames and adds
// samples. The collector applies the user's options to them, so that each option works for every
// format.
#pragma once

#include "base/input.h"
#include "model/event.h"
#include "model/frame.h"
#include "model/metric_table.h"
#include "symbol/binary.h"

struct collector;

// ---- Metrics ----

// Declares a metric, or finds it again by its name. Returns its id, or NO_ID on failure, which
// collector_add accepts and passes on.
uint32_t collector_metric(struct collector *c, const struct metric_spec *spec);
// Returns whether a metric of this name has been declared.
bool collector_knows_metric(const struct collector *c, struct str name);

// The metrics of a format in which each sample has a value for every one, as in pprof.
struct metric_set {
    const uint32_t *metrics; // their ids
    size_t count;            // at least 1
    size_t preferred;        // the index of the one to take without --metric
};

// ---- Frames ----
//
// A frame's id means something only to the collector. It stays valid, so a reader may remember it.

// Returns the id of a frame that is neither inlined nor a label, or NO_ID on failure.
uint32_t collector_frame(struct collector *c, const struct frame *frame);
// Appends the id of any frame to `frames`, unless the options leave that frame out.
bool collector_push(struct collector *c, id_vec *frames, const struct frame *frame);
// The same for a frame of which only the function is known.
bool collector_push_function(struct collector *c, id_vec *frames, struct str function);
// Appends the root frame for the event's thread, such as "app" or "app-12/13", if there is one.
bool collector_push_thread(struct collector *c, id_vec *frames, const struct event *event);

// A process or a thread, in a format that gives each a frame of its own.
struct owner_frame {
    struct str name; // may be empty
    struct str id;   // the pid or tid as text; may be empty
    bool is_process; // or a thread
    bool is_alone;   // the input has no other, so a bare id would say nothing
};

// Appends the root frame for a process or a thread, if the options and its description leave one.
bool collector_push_owner(struct collector *c, id_vec *frames, const struct owner_frame *owner);
// Changes `id` to that of the same frame with a place in the source, as the profiler prints it.
bool collector_add_place(struct collector *c, uint32_t *id, struct str place);
// Returns the frame with this id. This and the next are only for when collector_needs_places holds.
struct frame collector_kept_frame(const struct collector *c, uint32_t id);
// Changes `id` to that of a frame with the same name, and all else from `place`.
bool collector_set_place(struct collector *c, uint32_t *id, const struct frame *place);

// ---- Samples ----

// Adds a sample, whose stack holds frames' ids from the root. One without a weight weighs 1.
bool collector_add(struct collector *c, uint32_t metric, const struct event *event);
// Adds a sample that has a value for each metric of a set. The event's name and weight are ignored.
bool collector_add_values(struct collector *c, const struct metric_set *set, const weight_t *values,
                          const struct event *event);
// Adds a sum that has no time, among samples that have one. --time leaves it out, with a warning.
bool collector_add_summary(struct collector *c, uint32_t metric, const struct event *event);
// Starts a differential graph that has this header. Fails if earlier input does not merge with it.
bool collector_start_diff(struct collector *c, const struct profile_header *header);
// Adds a row of that graph. It has a weight for each run if there are runs, and else one a side.
// `after` is their mean after.
bool collector_add_diff_row(struct collector *c, uint32_t metric, struct stack stack,
                            const weight_t *weights, weight_t after);
// Adds a record that is no sample, such as a context switch. Only --events shows it.
bool collector_add_side(struct collector *c, const struct event *event);
// Reads an input of folded, diff or event text, whose frames are named already.
bool collector_read_own_text(struct collector *c, struct input *in);

// ---- What a reader need not work out ----
//
// These only save work: the collector ignores whatever it is given and does not need.

// Returns whether a metric is taken or listed, so that its damage is worth a report. Ask only
// when it has a sample, because the first metric that has one is the default.
bool collector_uses(struct collector *c, uint32_t metric);
// Returns whether a sample of this metric needs its stack. The same caution holds.
bool collector_needs_stack(struct collector *c, uint32_t metric);
// The same for a sample with these values.
bool collector_values_need_stack(struct collector *c, const struct metric_set *set,
                                 const weight_t *values);
// Returns whether events' `fields` are used.
bool collector_needs_fields(const struct collector *c);
// Returns whether frames' files and lines are used.
bool collector_needs_lines(const struct collector *c);
// Returns whether they are used for more than a suffix, so that it is worth a search for them.
bool collector_needs_places(const struct collector *c);
// Returns whether frames' objects, build-ids and offsets are used.
bool collector_needs_offsets(const struct collector *c);
// Returns whether the addresses of frames without a function are used.
bool collector_needs_addresses(const struct collector *c);
// Returns whether inlined functions are to be looked up. `by_default` says whether they are in
// this input when the user has not chosen.
bool collector_needs_inlines(const struct collector *c, bool by_default);

// How finely a reader of spans, which are stretches of time rather than samples, has to cut them.
enum grain {
    GRAIN_SUMS,      // only each stack's sum matters
    GRAIN_STRETCHES, // a sample for each stretch in which the stack stays the same, in order
    GRAIN_SPANS,     // a sample for each span, because they are counted or listed
};

// Returns the grain that the options call for.
enum grain collector_grain(const struct collector *c);
// Returns whether samples keep their weights, and no --time leaves any out.
bool collector_takes_all_weight(const struct collector *c);
// Narrows a stretch of time to its part within --time. If there is none, `to` is not after `from`.
void collector_clip(struct collector *c, int64_t *from, int64_t *to);

// ---- The input as a whole ----

// The options that say how to read, rather than what to make of it.
struct reading_options {
    int threads;
    struct search_options search; // where binaries and symbols are looked for
    const char *jit_directory;    // where jitdumps and perf maps are looked for first; may be NULL
    const char *binary;           // the profiled program, for a format that lacks it; may be NULL
    const char *span_arg;         // the arg whose value joins a span's name; may be NULL
    // If this is not NULL, perf.data's binaries are left open here in place of any earlier ones.
    // That spares a command opening them again, or freeing them just before it exits.
    struct binary_set *kept_binaries;
    bool context; // look lines up in the binaries, even for text
    bool jit_ir;  // add the sampled IR opcode as a leaf
};

// Returns those options. They last as long as the collector.
const struct reading_options *collector_reading(const struct collector *c);
// Returns where failures and warnings go.
struct diag *collector_diag(const struct collector *c);
// Returns the current input's name, for messages.
const char *collector_input_name(const struct collector *c);

// Says from where a relative --time counts. It is for a reader whose samples are not in time order.
void collector_set_first_time(struct collector *c, int64_t time);
// Says why the input has no samples, should that turn out so. The text is static, and has the cure.
void collector_explain_empty(struct collector *c, const char *reason);
// Says that the samples' order matters, as in a flame chart. It holds if none has been added yet.
void collector_keep_order(struct collector *c);
// Says that equal samples were merged by the profiler, so that --count would count too few.
void collector_note_merged(struct collector *c, const char *format_name);

// Lets the events so far flow on. Call it before a wait for input.
bool collector_pause(struct collector *c);
// The same, but only if the next read may have to wait.
bool collector_pause_if_idle(struct collector *c, const struct input *in);
