// V8's CPU profiles, which stand alone in a .cpuprofile or arrive in chunks inside a trace.
#pragma once

#include "collect/collector.h"

// A node of the call tree.
struct v8_node {
    uint32_t frame;       // This is NO_ID for the root, and for a node that is only referred to.
    uint32_t parent;      // This is NO_ID if it has none.
    bool defined;         // The file describes it, and does not just refer to it.
    uint32_t first_ticks; // Its lines start at this index of the profile's `ticks`.
    uint32_t tick_lines;  // It has so many.
};

// How often a node was sampled at one line.
struct line_ticks {
    uint32_t line;  // This counts from 1.
    uint32_t ticks; // The file states so many samples.
    uint32_t dealt; // So many have been given this line so far.
};

// An array of times or of lengths of time, in ns.
typedef VEC(int64_t) time_vec;

// A profile, as far as it has been read. All times are in ns. The zero value is empty.
struct cpuprofile {
    struct intern ids;            // It numbers the nodes by their ids in the file, as int64_t.
    VEC(struct v8_node) nodes;    // They are in the order of those numbers.
    id_vec samples;               // This has the node of each sample.
    time_vec deltas;              // This has each sample's time since the one before.
    id_vec lines;                 // This has the line of each sample or 0, and may end early.
    VEC(struct line_ticks) ticks; // These are the nodes' positionTicks.
    int64_t start_time;           // The first delta counts from then.
    bool nested;                  // It has the older layout, a tree under `head`.
    int64_t nested_start;         // This is startTime read as seconds, as that layout has it.
    int64_t nested_end;           // This is endTime, read likewise.
    time_vec timestamps;          // That layout has these instead of deltas.
    const char *fault;            // This is the first thing found wrong, or NULL.
};

// Takes in a member of a profile in either layout, and ignores those that it does not know.
// Damage is no failure: it is noted, and reported only if the profile is used.
bool cpuprofile_add_member(struct cpuprofile *profile, struct collector *c, struct str key,
                           struct str value);
// Takes in each member of a JSON object in that way.
bool cpuprofile_add_object(struct cpuprofile *profile, struct collector *c, struct str object);
// Takes in a node's positionTicks.
bool cpuprofile_add_ticks(struct cpuprofile *profile, struct v8_node *node, struct str array);
// Takes in the lines of the latest samples.
bool cpuprofile_add_lines(struct cpuprofile *profile, struct str array);
// Gives the leaf of `frames`, which are the stack of the sample with this index, the line that ran.
bool cpuprofile_place_leaf(struct cpuprofile *profile, struct collector *c, size_t sample,
                           id_vec *frames);
// Notes damage, unless some has been noted already. The text is static.
void cpuprofile_note_fault(struct cpuprofile *profile, const char *fault);
// Hands on each sample as a copy of `base`, whose stack becomes the root.
bool cpuprofile_emit(struct cpuprofile *profile, struct collector *c, const struct event *base);
// Frees what the profile holds.
void cpuprofile_free(struct cpuprofile *profile);
