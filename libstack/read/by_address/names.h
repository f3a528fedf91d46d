// Turns the addresses of one process into frames, from its binaries.
#pragma once

#include "collect/collector.h"
#include "read/by_address/libraries.h"

// Whose code an address is in.
enum code_owner {
    OWNER_PROGRAM,   // the profiled program's
    OWNER_ALLOCATOR, // malloc's, or that of one of its kin
    OWNER_HANDLER,   // that of the signal handler which takes CPU samples
};

// What is known of one address.
struct named_address {
    uint32_t first;        // where its run of `frames` starts
    uint32_t count;        // the length of that run
    enum code_owner owner; // whose function it is in
};

// The addresses that have been looked up.
struct address_names {
    struct collector *collector;       // the receiver of the frames
    const struct libraries *libraries; // the process's mappings, sorted
    struct str replaced;               // the mapped path for which --binary stands
    struct binary_set binaries;        // the files that were needed
    struct intern addresses;           // each address's index in `known`
    VEC(struct named_address) known;   // the results so far
    id_vec frames;                     // a run for each address, outermost first
    source_vec sources;                // scratch for a look-up
};

// Starts with no address known. The libraries are borrowed.
void address_names_init(struct address_names *names, struct collector *collector,
                        const struct libraries *libraries);

// Looks an address up, once, and describes its frames to the collector.
bool address_names_find(struct address_names *names, uint64_t address, struct named_address *named);

// Warns of binaries that were missing, or that may not be the ones that ran.
void address_names_report(const struct address_names *names);

// Closes the binaries, and frees all.
void address_names_free(struct address_names *names);
