// Where the perf text reader stands, and what that says about the next line. perf text has many
// layouts, so damage shows only as a departure from the layout so far.
#pragma once

#include "base/damage.h"
#include "base/map.h"
#include "collect/health.h"
#include "read/perf_text/frames.h"
#include "read/perf_text/line.h"
#include "read/perf_text/lookup.h"

// The sample whose lines are arriving.
struct text_sample {
    bool open;               // It has begun, and has not been handed on.
    bool ended;              // A blank line has come.
    bool interrupted;        // A stray line has come.
    bool has_header;         // It began with a header.
    bool has_chain;          // It has frames on lines of their own.
    bool last_placed;        // A source line would mean something for its last frame.
    bool last_whole;         // That frame ends in an object.
    bool last_inlined;       // That frame is inlined.
    bool last_in_kernel;     // That frame has a kernel address.
    bool last_is_leaf;       // That frame's address is no return address.
    size_t first_at_address; // The frames that share that address start at this index.
    uint64_t last_address;   // This is that frame's address.
    uint64_t cookie;         // Its user stack comes later under this number, unless that is 0.
    const char *fault;       // This says why it will be skipped, or is NULL.
    uint64_t line;           // Messages about it name this line.
    uint32_t classes[FRAME_CLASSES]; // These count its frames.
    struct sample_header header;     // This is zero if it has none. It must come last.
};

// The reader's state for one input.
struct text_state {
    struct input *in;            // The text comes from here.
    struct collector *collector; // The samples go here.
    struct text_frames distinct; // These are the frame lines so far.
    struct damage damage;        // This counts what was skipped.
    struct health health;        // This counts what is wrong with the recording.
    uint64_t lines_before;       // So many lines precede the current chunk.

    bool drops_inlined; // The frames that perf marks as inlined are left out.
    bool adds_inlined;  // Those that perf has not printed are added.
    bool needs_places;  // Frames are to have their full places.
    bool looks_up;      // Inlined frames or lines are taken from the binaries.

    bool seen_sample; // There has been a good sample.
    bool seen_header; // One of them had a header.
    bool seen_object; // A frame has ended in an object.
    unsigned layout;  // The last good header had these fields.
    bool had_name;    // It named its event.
    bool had_chain;   // A call chain followed it.
    bool after_stray; // No header or frame has come since a stray line.
    bool line_torn;   // A message began in mid-line, and the line's rest is still to come.

    struct text_sample sample; // This is the current sample.
    id_vec frames;             // These are its names, leaf first.
    struct buf header_text;    // This holds its header, once that outlives its chunk.
    struct buf field_lines;    // This holds the fields that came on lines of their own.
    struct buf fields;         // This holds all its fields, as it is handed on.
    struct text_lookup lookup; // This finds inlined frames in the binaries.

    struct map waiting;          // The samples whose user stacks are still to come; see deliver.h.
    uint64_t without_user_stack; // The number of samples for which it never came.
};

// Makes the state for the start of an input.
void text_state_init(struct text_state *s, struct input *in, struct collector *collector);

// Copies borrowed pieces of text into an empty buffer, and points them at their copies. Returns
// false if memory ran out.
bool text_copy_parts(struct buf *copy, struct str *const *parts, size_t count);

// Frees what the state holds, except for `waiting`.
void text_state_free(struct text_state *s);

// Tells whether the sample has begun, and no blank line has ended it.
static inline bool text_sample_is_growing(const struct text_sample *sample) {
    return sample->open && !sample->ended;
}

// Tells whether the last frame lacks its object, in a layout that has them.
bool text_lacks_last_object(const struct text_state *s);

// Tells whether the sample's event is one that a good sample has had.
bool text_has_known_event(const struct text_state *s);

// Tells whether frames that come now belong to a sample that a blank line seemed to end.
bool text_resumes_sample(const struct text_sample *sample);

// Tells whether a line that passes for a header is other text, most likely from perf's standard
// error.
bool text_is_stray(const struct text_state *s, const struct sample_header *header, struct str text);

// Tells whether the line before a stray one was complete, so that no message can have begun in it.
bool text_last_line_is_whole(const struct text_state *s, bool stray_is_message);

// Tells whether the open sample is a header that stops before its event's name.
bool text_header_stops_short(const struct text_state *s);

// Tells whether a header is only what was left of its line after a message.
bool text_is_remnant(const struct text_state *s, const struct sample_header *header);

// Tells whether a header follows a cut frame on its line, as when text is appended to a cut file.
bool text_continues_frame(const struct text_state *s, struct str text);
