// The profile inside an SVG. stacktools-formats(5) defines it, and viewer/decode.js reads it too.
// packed.c writes it, and packed_read.c reads it.
#pragma once

#include "base/input.h"
#include "base/output.h"
#include "model/tree.h"

// The element that holds the profile, and those inside it that hold one compressed part each.
#define PACKED_OPENING "<metadata id=\"stacktools-profile\" data-version=\""
#define PACKED_CLOSING "</metadata>"
#define PACKED_PART_OPENING "<part>"
#define PACKED_PART_CLOSING "</part>"

// The only version of the format so far.
enum { PACKED_VERSION = 1 };
// The most bytes that a part may inflate to.
enum { PACKED_PART_SIZE = 1 << 20 };

// Numbers are stored seven bits to a byte, lowest first. The top bit says that another byte
// follows.
enum { PACKED_DIGIT_BITS = 7, PACKED_DIGIT_MASK = 0x7f, PACKED_MORE = 0x80 };

// The flags with which a profile starts.
enum {
    PACKED_DIFF = 1 << 0,    // Each row has a weight before, too.
    PACKED_ORDERED = 1 << 1, // The rows' order matters, as in a flame chart.
};

// Writes the whole element. `tree` must be indexed, run from the root, and have every row of its
// profile. `colors` is indexed by a name's id. Fails if memory runs out or the output fails.
bool packed_write(const struct tree *tree, const uint32_t *colors, int threads, struct output *out);

// What packed_read hands a profile to. Texts and stacks last only for the call, and a failure of
// any of the functions ends the reading.
struct packed_sink {
    // This is passed to each of the functions.
    void *context;
    // Called once, first, with the PACKED_ flags and the weights' unit, which may be empty.
    bool (*start)(void *context, unsigned flags, struct str unit);
    // Returns the id by which stacks are to refer to a name, or NO_ID on failure.
    uint32_t (*add_name)(void *context, struct str name);
    // Takes one row. Unless the profile is a diff, `before` is 0.
    bool (*add_row)(void *context, struct stack stack, weight_t before, weight_t weight);
};

// Reads the profile whose PACKED_OPENING has just been consumed. The sink hears nothing of a
// profile that is damaged or too large, and the input's diag describes such a failure.
bool packed_read(struct input *in, const struct packed_sink *sink);
