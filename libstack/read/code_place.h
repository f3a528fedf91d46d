// Names places in machine code from their binaries, for the formats that give only addresses.
#pragma once

#include "collect/native.h"

// A place in machine code, as a profile describes it.
struct code_place {
    uint64_t address; // what to look up in the binary, unless `is_mapped`
    uint64_t offset;  // how far the place lies from the start of its file
    bool is_mapped;   // whether `offset` is what to look up
    struct str path;  // the file, as the profile names it; may be empty
    struct str label; // what stands before the offset if there is no symbol; may be empty
};

// Opens the file that --binary names, as a member of `set`. Returns NULL, having said why, if it is
// no ELF file, or if `wanted` is a build-id that it does not have.
struct binary *code_open_given(struct collector *c, struct binary_set *set, struct build_id wanted);

// Fails, saying that the file that --binary names is another build.
bool code_refuse_given(const struct collector *c);

// Returns the site of a place in its opened binary, which may be NULL. It is the zero value unless
// the options need it.
struct code_site code_place_site(const struct collector *c, const struct code_place *place,
                                 const struct binary *binary);

// Returns all that the frames at a place have in common. It borrows from both arguments.
struct frame code_place_frame(const struct code_place *place, const struct code_site *site);

// Sets `sources` to the functions that the binary has at a place, and appends their frames. If it
// has none, or is NULL, the frame is like "libc.so.6+0x2724a", or the bare address without a label.
bool code_place_push(struct collector *c, const struct code_place *place, struct binary *binary,
                     source_vec *sources, id_vec *frames);
