// The bytes of the profile inside an SVG, inflated as they are needed and within limits of memory.
#pragma once

#include "model/packed.h"

// The most bytes that a number takes.
enum { PACKED_LONGEST_NUMBER = 15 };

// After a failure, which the input's diag describes, all that is taken is 0 or empty.
struct packed_source {
    struct input *in; // borrowed
    bool stopped;     // by a failure

    struct buf deflated; // the latest part
    struct buf bytes;    // all parts so far, inflated
    size_t place;        // in the bytes
    bool has_all_parts;  // the closing tag has been seen
    bool is_rewound;     // the bytes are being taken again, so texts have their memory

    size_t room;         // the memory not yet spoken for
    uint64_t all_frames; // of the stacks so far
};

// Stops the reading because the profile is damaged. Returns false.
bool source_refuse_damaged(struct packed_source *source);
// Speaks for memory that `count` things of a size will take. Fails if there is too little.
bool source_claim(struct packed_source *source, size_t count, size_t size);
// Counts the frames of one more stack. Fails if there are too many in all.
bool source_count_frames(struct packed_source *source, size_t depth);

// Returns the bytes not yet taken: at least `count`, unless the profile ends or fails first.
struct str source_peek(struct packed_source *source, size_t count);
// Takes a number. One above `limit` is damage.
uweight_t source_number(struct packed_source *source, uweight_t limit);
// Takes the index of one of `count` things.
size_t source_index(struct packed_source *source, size_t count);
// Takes a signed number of steps, and returns their product. One larger than `limit` is damage.
weight_t source_signed(struct packed_source *source, weight_t step, weight_t limit);
// Takes a text, which lasts until more is taken.
struct str source_text(struct packed_source *source);

// Goes back to the first byte, once all parts have been read.
void source_rewind(struct packed_source *source);
// Frees what a source holds.
void source_free(struct packed_source *source);
