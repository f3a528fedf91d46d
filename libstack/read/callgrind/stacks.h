// Turns a part of a callgrind file into samples.
#pragma once

#include "collect/collector.h"
#include "read/callgrind/graph.h"

// The program that wrote a file, as far as it changes the meaning.
enum creator {
    CREATOR_UNNAMED,   // cachegrind, or a script
    CREATOR_CALLGRIND, // its names carry marks of recursion and of callers
    CREATOR_XDEBUG,    // its bare "Time" is in microseconds
    CREATOR_OTHER,     // such as rbspy
};

// One of the things that a part counts.
struct counted_event {
    uint32_t metric; // the collector's id for it
    struct str name; // the metric's name
    weight_t scale;  // the weight of a cost of 1
};

// One dump of a profiler.
struct part {
    struct graph graph;                       // its costs
    const struct intern *texts;               // the names that the graph refers to; 0 is empty
    struct counted_event events[MOST_EVENTS]; // as many as the graph has
    enum creator creator;                     // who wrote it
    struct event owner;                       // only its process and thread are set
};

// What the user has to be told about the stacks of an input.
struct caveats {
    bool only_pairs;  // there are calls, and no function is named with its callers
    bool few_callers; // functions are so named, but that does not settle every stack
    bool has_gaps;    // stacks were too deep
};

// Adds the part's own costs as samples, each divided among the stacks that lead to it. Sets those
// caveats that apply, and clears none.
bool part_add_stacks(const struct part *part, struct collector *collector, struct caveats *caveats);
