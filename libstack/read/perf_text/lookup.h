// Inlined calls, lines and offsets for perf script text: looks its frames up in the binaries at
// hand.
#pragma once

#include "collect/native.h"
#include "symbol/binary.h"

// The binaries that frames have named, and the answers so far.
struct text_lookup {
    struct binary_set binaries;         // These have been looked for.
    VEC(const struct binary *) indexed; // The symbols of these are in `names`.
    struct intern names;                // A key is a pointer to a binary, and a tidy symbol.
    VEC(uint64_t) starts;               // This holds the address of each of `names`.
    struct intern lines;                // A key is a frame line, and the question about it.
    id_vec ends;                        // Each line's run of `expansions` ends here.
    id_vec expansions;                  // These are the names that the lines stand for.
    source_vec frames;                  // This is scratch space for one address's functions.
    struct buf key;                     // This is scratch space for a key.
};

// Makes an empty lookup, which searches for binaries as the collector's options say.
void text_lookup_init(struct text_lookup *lookup, struct collector *collector);

// What is asked about a frame line.
struct text_question {
    bool is_leaf;       // Its address is no return address.
    bool needs_inlined; // The functions that are inlined there are to be added.
};

// Appends a frame line's names, leaf first, or none if its binary has nothing to add. Returns false
// on failure.
bool text_lookup_frame(struct text_lookup *lookup, struct collector *collector, struct str line,
                       struct text_question question, id_vec *frames);

// Frees what the lookup holds.
void text_lookup_free(struct text_lookup *lookup);
