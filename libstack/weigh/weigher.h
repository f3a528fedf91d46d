// Decides what each stack weighs. A mode says which events count, and the weigher weighs them.
#pragma once

#include "model/folded.h"
#include "model/window.h"
#include "weigh/census.h"
#include "weigh/expr.h"

// The limit on each of --root, --leaf and --key.
enum { MOST_LISTED_FIELDS = 8 };

// The fields that one option names.
struct field_list {
    struct str names[MOST_LISTED_FIELDS]; // These are borrowed.
    int slots[MOST_LISTED_FIELDS];        // weigher_start sets these.
    size_t count;                         // So many are in use.
};

// What the user asks for. All text is borrowed.
struct weigh_options {
    const struct mode *mode;  // If this is NULL, each event is weighed by itself.
    const char *by;           // This expression gives the weight, and may be NULL.
    const char *where;        // This expression chooses the events, and may be NULL.
    const char *unit;         // This names the unit of the result, and may be NULL.
    struct field_list roots;  // The values of these become frames before the stack.
    struct field_list leaves; // The values of these become frames after it.
    struct field_list keys;   // Two events pair up if they agree in these.
    struct str first;         // This event opens a pair. A | separates alternatives.
    struct str second;        // This one closes it.
    bool peak;                // --live weighs what was held at the peak, and not at the end.
    bool wakers;              // A sleep gets the stack of what ended it.
    struct window window;     // Only this stretch of time counts.
    bool list;                // Nothing is weighed, and only the census is taken.
    enum diff_mode diff;      // This says whether folded input may be taken for a diff.
    struct output *events;    // If this is not NULL, the result goes there as events.
    int threads;              // So many threads may read the input.
};

// The slots that every weigher has.
enum { SLOT_EVENT, SLOT_WEIGHT };

// The events that were left out for one reason.
struct left_out {
    uint64_t count;         // There were so many.
    const char *input_name; // The first was in this input.
    uint64_t line;          // It was on this line.
    int slot;               // This field was to blame, or NO_SLOT.
};

// The state of one run, which may read several inputs.
struct weigher {
    struct weigh_options *options; // These are borrowed.
    struct diag *diag;             // Failures and warnings go here.
    struct profile *profile;       // The weighed stacks go here.
    struct slots slots;            // These are the fields that the options and the mode need.
    struct expr by;                // This is --by, compiled.
    struct expr where;             // This is --where, compiled.
    struct output *output;         // If this is not NULL, it takes events in place of the profile.
    int all_fields;          // With `output`, this slot has the text of all the event's fields.
    uint64_t written;        // So many events have gone there.
    bool unit_is_written;    // The unit has gone there.
    weight_t written_period; // This is the latest period that has, or 0.
    void *state;             // This belongs to the mode.
    int duration;            // This is the slot that weigher_offer_duration made.

    struct window window; // the options' own, placed on the first sample
    int time;         // the slot of that field, or NO_SLOT if neither --time nor --live needs it
    int64_t earliest; // the time of the earliest sample, once the window has an origin
    uint64_t outside_window; // events and pairs that --time left out

    struct record record;   // These are the current event's fields.
    const char *input_name; // It comes from this input.
    uint64_t line;          // It is on this line.
    id_vec frames;          // This is the stack that weigher_assess made.
    struct buf scratch;     // This holds text for the length of one step.

    struct census census;   // This knows which events and fields there have been.
    struct buf first_event; // This names the first event whose own weight was added.
    struct buf other_event; // This names a different one that was added to it, if any.
    bool has_periods;       // Some of those weights were not 1.
    uint64_t events;        // There were so many good lines.
    uint64_t folded_lines;  // So many of them were folded text.
    uint64_t diff_lines;    // So many of those looked like a diff's.
    uint64_t rejected;      // So many events did not pass --where.
    struct left_out left_out[OUTCOME_OVERFLOW]; // These are indexed by the outcome.
};

// A way to make weights out of several events. Its functions return false on failure.
struct mode {
    const char *option; // This option chooses it.
    const char *unit;  // This is the unit of its weights, unless --by changes them. It may be NULL.
    size_t state_size; // It needs so many bytes of state, which start as zeros.
    bool (*start)(struct weigher *w);                      // This asks for the fields it needs.
    bool (*accept)(struct weigher *w, struct stack stack); // This takes the event in w->record.
    bool (*finish)(struct weigher *w);                     // This follows the last event.
    void (*release)(void *state);                          // This frees what the state holds.
};

// The modes of --off-cpu, --wall, --between and --live.
extern const struct mode off_cpu_mode;
extern const struct mode wall_mode;
extern const struct mode between_mode;
extern const struct mode live_mode;

// Initialises the weigher and compiles the options. A failure here is bad usage.
bool weigher_start(struct weigher *w, struct weigh_options *options, struct profile *profile,
                   struct diag *diag);

// Weighs all of one input, which is events or folded text. Returns false on failure.
bool weigher_read(struct weigher *w, struct input *in);

// Completes the profile, and reports what was left out. Fails if the input could not answer.
bool weigher_finish(struct weigher *w);

// Frees what the weigher holds, even if weigher_start failed.
void weigher_free(struct weigher *w);

// The rest is for modes.

// What became of an event.
enum assessment {
    ASSESSED_TAKEN,    // It has a weight, and its frames are in the weigher's `frames`.
    ASSESSED_LEFT_OUT, // It does not count.
    ASSESSED_FAILED,   // The run cannot go on.
};

// Gives a field a slot, and fails if there is no room. A `required` field is an error at the end if
// no event had it.
bool weigher_want(struct weigher *w, struct str name, bool required, int *slot);

// Declares that the mode makes the fields `weight` and `duration`. Fails as weigher_want does.
bool weigher_offer_duration(struct weigher *w);

// Counts the current event as left out for the lack of a field.
void weigher_lacks(struct weigher *w, int slot);

// Tells whether a field is a number, and sets `number`. If not, the event is counted as left out.
bool weigher_number(struct weigher *w, int slot, weight_t *number);

// Applies --where, --by, --root and --leaf to the current record.
enum assessment weigher_assess(struct weigher *w, struct stack stack, weight_t *weight);

// Assesses the current record, and adds it to the profile if it is taken. Returns false on failure.
bool weigher_add(struct weigher *w, struct stack stack);

// Does the same, after making a length of time the record's `weight` and `duration`.
bool weigher_add_duration(struct weigher *w, struct stack stack, weight_t ns);

// Does the same for a pair of events, which lasts from `start`, and is clipped to --time.
bool weigher_add_pair(struct weigher *w, struct stack stack, weight_t start, weight_t ns);

// Makes the current event the one from which a relative --time counts, unless there has been one.
void weigher_place_window(struct weigher *w);

// Tells whether the current event lies within --time. If not, it is counted as left out.
bool weigher_is_in_window(struct weigher *w);

// Tells the same of any part of a stretch of time.
bool weigher_overlaps(struct weigher *w, weight_t start, weight_t end);

// Narrows a stretch that overlaps --time to its part within.
void weigher_clip(const struct weigher *w, weight_t *start, weight_t *end);

// Returns the end of --time, which lies beyond any time if none was given.
weight_t weigher_window_end(const struct weigher *w);

// Adds the current record as weigher_add does. One with a `duration` keeps the share of its weight
// that lies within --time, as it does in the timeline.
bool weigher_add_clipped(struct weigher *w, struct stack stack);

// Reports a sample that came before the one from which a relative --time has counted.
bool weigher_check_origin(struct weigher *w);

// An event of the result.
struct weighed_event {
    struct stack stack;
    weight_t weight;
    struct str fields; // These are as they came.
    bool has_duration; // The next two are set, and replace the fields `time` and `duration`.
    weight_t start, duration;
};

// Writes an event to the weigher's output. Returns false on failure.
bool weigher_write_event(struct weigher *w, const struct weighed_event *event);

// Writes there what is known of the unit and the period, and has not been written yet.
bool weigher_write_header(struct weigher *w);

// Sets `unit` to that of the result, or to NULL. Fails if --unit contradicts the weights' own.
bool weigher_unit(const struct weigher *w, const char **unit);

// Fails, naming the events that the input has and what it would need.
bool weigher_cannot_answer(struct weigher *w, const char *lack, const char *cure);
