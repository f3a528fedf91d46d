// The distinct frame lines of perf text, and the names that each stands for. A program has few, so
// each is parsed once. Only `known` and `full` are for more than one thread.
#pragma once

#include "base/known_lines.h"
#include "collect/native.h"

struct text_frame {
    uint32_t name;  // the only name, or the index of the first in `expansions`
    uint32_t count; // of names
    enum frame_class kind;
    bool placed; // has a symbol or an object, so that a source line means something
    bool whole;  // ends in an object, so that none of its line is missing
    bool torn;   // ends in one of perf's messages; it has no names, and its sample is damaged
};

// Set `collector`, and call text_frames_make_room.
struct text_frames {
    struct collector *collector;
    struct known_lines known; // the whole lines of call chains among `lines`
    atomic_bool full;         // asks for text_frames_make_room
    struct intern lines;
    VEC(struct text_frame) all; // by the id of the line
    id_vec expansions;          // leaf first
};

// While no other thread looks, and no id is held: it may forget them all.
bool text_frames_make_room(struct text_frames *frames);
// The id of a frame's text, new or not.
uint32_t text_frames_add(struct text_frames *frames, struct str line);
void text_frames_free(struct text_frames *frames);

static inline const uint32_t *text_frame_names(const struct text_frames *frames,
                                               const struct text_frame *frame) {
    return frame->count == 1 ? &frame->name : frames->expansions.at + frame->name;
}
