// What the parts of the Chrome trace reader share.
#pragma once

#include "base/damage.h"
#include "base/time_units.h"
#include "read/chrome/cpuprofile.h"
#include "read/chrome/spans.h"
#include "syntax/trace.h"

// A process or a thread.
struct owner {
    uint32_t process; // The thread's process, or NO_ID for a process.
    uint32_t name;    // This is NO_ID until metadata gives one.
    struct str id;    // This is its pid or tid.
};

// What a track holds.
enum track_kind { TRACK_THREAD, TRACK_ASYNC, TRACK_PROFILE };

// A thread's own spans, one tree of asynchronous spans, or one CPU profile.
struct track {
    uint32_t thread;            // The owner under which it is shown.
    enum track_kind kind;       // This says whether it has marks or a profile.
    uint32_t shared_id;         // Tracks whose ids may pair across processes share this; or NO_ID.
    bool started;               // Its Profile event has been seen.
    mark_vec marks;             // They are in the file's order.
    struct cpuprofile *profile; // The track owns it.
};

// An entry of the trace's stackFrames.
struct stack_frame {
    uint32_t name;   // This is NO_ID while the frame is only referred to.
    uint32_t parent; // This is NO_ID for a root.
};

// A sample whose stack is in stackFrames.
struct frame_sample {
    int64_t time;      // It is in ns, or INT64_MIN if the sample has none.
    weight_t weight;   // It has no unit.
    uint32_t pid, tid; // They are in `sample_texts`, and may be empty.
    uint32_t thread;   // This is the owner that they name, once the whole trace is read.
    uint32_t frame;    // The leaf of its stack.
    uint32_t kind;     // The name of what was counted, in `sample_texts`.
};

// One trace, as far as it has been read.
struct chrome {
    struct collector *collector;      // It takes the samples.
    struct damage damage;             // It counts the events that could not be used.
    struct span_context spans;        // All tracks of spans share it.
    bool needs_fields;                // The options use the marks' fields.
    bool needs_details;               // They use what chrome_add_detail finds.
    int64_t first_time;               // The earliest span starts then.
    struct intern owner_keys;         // It numbers the owners.
    VEC(struct owner) owners;         // These are the processes and threads.
    size_t process_count;             // So many of the owners are processes.
    struct intern track_keys;         // It numbers the keys by which events find their tracks.
    id_vec key_tracks;                // This has the latest track of each key.
    struct intern shared_ids;         // It numbers the tracks' `shared_id`.
    VEC(struct track) tracks;         // They are in the order of their first events.
    size_t latest_track;              // The last event was on this track.
    struct cpuprofile alone;          // It is made of the members of the outer object.
    struct intern frame_keys;         // It numbers the stack frames.
    VEC(struct stack_frame) frames;   // These are the trace's stackFrames.
    struct intern sample_texts;       // It numbers the names, pids and tids of the samples.
    VEC(struct frame_sample) samples; // They are in the file's order.
    struct arena texts;               // It holds the marks' fields.
    struct buf key, scratch, fields;  // Any function may overwrite these.
};

// Finds or adds a thread of a process, or with NO_ID a process. Returns NO_ID on failure.
uint32_t chrome_owner(struct chrome *s, uint32_t process, struct str raw_id);
// Finds or adds the event's thread. Returns NO_ID on failure.
uint32_t chrome_thread(struct chrome *s, const struct trace_event *event);
// Finds or adds the event's track. The pointer lasts until the next call.
struct track *chrome_track(struct chrome *s, const struct trace_event *event, enum track_kind kind);
// Joins the tracks of asynchronous spans that begin in one process and end in another.
bool chrome_join_tracks(struct chrome *s);
// Sets `base` to what all samples of a thread share. Its stack lies in `roots`.
bool chrome_base_event(struct chrome *s, uint32_t thread_id, id_vec *roots, struct event *base);

// Returns the event's name, category and args as fields, which last as long as the trace.
const char *chrome_fields(struct chrome *s, const struct trace_event *event);
// Notes in the mark the event's value for --span-arg and its place in the source, as far as the
// event has them and the options need them.
bool chrome_add_detail(struct chrome *s, const struct trace_event *event, struct mark *mark);

// Takes in the trace's stackFrames.
bool chrome_add_frames(struct chrome *s, struct str object);
// Takes in the trace's array of samples.
bool chrome_add_samples(struct chrome *s, struct str array);
// Takes in one sample, which may be an event of the trace.
bool chrome_add_sample(struct chrome *s, const struct trace_event *event);
// Hands on all these samples.
bool chrome_emit_samples(struct chrome *s);
