// The distinct frame lines of perf text, and the names that each stands for. A program has few, so
// each is parsed once. Only `known` and `full` are for more than one thread.
#pragma once

#include "base/known_lines.h"
#include "collect/native.h"

// What one frame line stands for.
struct text_frame {
    uint32_t name;         // This is the only name, or else the index of the first in `expansions`.
    uint32_t count;        // It has so many names.
    enum frame_class kind; // This is what it says about the recording's health.
    bool placed;           // It has a symbol or an object, so that a source line means something.
    bool whole;            // It ends in an object, so that none of its line is missing.
    bool is_cookie;        // It stands for a user stack that comes later, and has no names.
    bool torn;             // It ends in a message of perf's, has no names, and spoils its sample.
};

// The table of frame lines.
struct text_frames {
    struct collector *collector; // This gives out the names.
    struct known_lines known;    // This recognises those of `lines` that are lines of call chains.
    atomic_bool full;            // The table asks for a call of text_frames_make_room.
    struct intern lines;         // This gives each frame's text its id.
    VEC(struct text_frame) all;  // These are indexed by that id.
    id_vec expansions;           // These are the names of frames that have several, leaf first.
};

// Makes an empty table. Call text_frames_make_room before using it.
void text_frames_init(struct text_frames *frames, struct collector *collector);

// Makes room for more frames, and may forget all that it has. No other thread may be looking, and
// no id may be held. Returns false if memory ran out.
bool text_frames_make_room(struct text_frames *frames);

// Returns the id of a frame's text, new or not, or NO_ID on failure.
uint32_t text_frames_add(struct text_frames *frames, struct str line);

// Frees what the table holds.
void text_frames_free(struct text_frames *frames);

// Returns the frame's `count` names, leaf first. They are valid until the table next changes.
static inline const uint32_t *text_frame_names(const struct text_frames *frames,
                                               const struct text_frame *frame) {
    if (frame->count == 1)
        return &frame->name;
    return frames->expansions.at + frame->name;
}
