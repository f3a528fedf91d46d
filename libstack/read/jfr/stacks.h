// Turns the threads and stack traces among a chunk's constants into frames.
#pragma once

#include "collect/collector.h"
#include "read/jfr/chunk.h"

// What has been worked out of one chunk. Set the first two members, and leave the rest zero.
struct jfr_stacks {
    const struct jfr_chunk *chunk;      // the source of the constants
    struct collector *collector;        // the giver of frames' ids
    VEC(struct jfr_resolved) resolved;  // the result for each constant, by its index
    id_vec traces;                      // the frames of all stack traces so far, root first
    struct intern frames;               // the bytes of each distinct frame
    id_vec frame_ids;                   // its id, or NO_ID if the options leave it out
    struct arena names;                 // the owner of threads' names
    struct buf class, method, function; // the parts of the frame at hand
    struct buf text;                    // any other string at hand
    uint64_t missing;                   // the number of references that led nowhere
};

// Gives an event the name and id of the thread that is this constant. NO_ID changes nothing.
bool jfr_set_thread(struct jfr_stacks *stacks, uint32_t constant, struct event *event);
// Appends the frames of the stack trace that is this constant, or one unknown frame for NO_ID.
bool jfr_push_trace(struct jfr_stacks *stacks, uint32_t constant, id_vec *frames);
// Appends the name of a class as Java spells it, given the value that refers to the class.
void jfr_class_name(struct buf *out, const struct jfr_chunk *chunk, struct jfr_value class);
// Frees what has been worked out.
void jfr_stacks_free(struct jfr_stacks *stacks);
