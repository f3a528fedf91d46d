// --inline and --context for perf script text: looks its frames up in the binaries at hand.
#pragma once

#include "collect/native.h"
#include "symbol/binary.h"

// The zero value, with `binaries.search` set, is ready.
struct text_lookup {
    struct binary_set binaries;
    struct intern names; // a binary's address and a symbol's tidy name
    VEC(uint64_t) starts;
    VEC(const struct binary *) indexed;
    struct intern lines; // a frame line, and whether it is a leaf
    id_vec ends;         // of each line's run of `expansions`
    id_vec expansions;
    source_vec frames;
    struct buf key;
};

// Appends a frame line's names, leaf first; none if its binary has nothing to add.
bool text_lookup_frame(struct text_lookup *t, struct collector *c, struct str line, bool is_leaf,
                       id_vec *frames);
void text_lookup_free(struct text_lookup *t);
