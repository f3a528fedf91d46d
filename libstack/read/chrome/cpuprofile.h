// V8's CPU profiles, which stand alone in a .cpuprofile or arrive in chunks inside a trace.
#pragma once

#include "collect/collector.h"

#define CPUPROFILE_METRIC "cpuprofile"

struct v8_node {
    uint32_t name;   // NO_ID for the root, and for a node that is only referred to
    uint32_t parent; // NO_ID if it has none
    bool defined;
};

// The zero value is empty.
struct cpuprofile {
    struct intern ids; // the file's, as int64_t
    VEC(struct v8_node) nodes;
    id_vec samples; // nodes
    VEC(int64_t) deltas;
    int64_t start_time;               // in ns
    int64_t nested_start, nested_end; // in ns, if the file gives seconds as the older layout does
    bool nested;                      // it has the older layout, a tree under `head`
    VEC(int64_t) timestamps;          // what that layout has instead of deltas, in ns
    const char *fault;                // the first thing found wrong, or NULL
};

// Takes in a member of a profile in either layout, and ignores those that it does not know.
bool cpuprofile_add_member(struct cpuprofile *profile, struct collector *c, struct str key,
                           struct str value);
bool cpuprofile_add_object(struct cpuprofile *profile, struct collector *c, struct str object);
// Hands on each sample as a copy of `base`, whose stack becomes the root.
bool cpuprofile_emit(struct cpuprofile *profile, struct collector *c, const struct event *base);
void cpuprofile_free(struct cpuprofile *profile);
