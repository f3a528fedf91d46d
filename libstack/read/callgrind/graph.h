// The call graph in one part of a callgrind file: what each function costs, and each call.
#pragma once

#include "base/intern.h"
#include "model/weight.h"

// The most events that a part may count. valgrind has about twenty.
enum { MOST_EVENTS = 64 };

// What tells functions apart. Each member is the id of a text.
struct function {
    uint32_t object; // its binary
    uint32_t file;   // its source file
    uint32_t name;   // with any marks of recursion and of callers
};

// Where a cost arises: in a function's own code, or in a call that it makes.
struct site {
    uint32_t function; // the function that holds it
    uint32_t callee;   // the function that it calls, or NO_ID for own code
    uint32_t file;     // the id of its source file's text, or 0 if lines are not needed
    uint32_t line;     // in that file, or 0
};

// The zero value is empty. Set `events` before adding a site.
struct graph {
    size_t events;           // how many costs each site has
    struct intern functions; // each key is a struct function
    struct intern sites;     // each key is a struct site
    VEC(weight_t) costs;     // by site and then by event; whole numbers, not billionths
};

// Returns the function with this id.
static inline const struct function *graph_function(const struct graph *graph, size_t id) {
    return (const void *)intern_key(&graph->functions, id).ptr;
}

// Returns the site with this id.
static inline const struct site *graph_site(const struct graph *graph, size_t id) {
    return (const void *)intern_key(&graph->sites, id).ptr;
}

// Returns what a site costs of one event. For a call, that includes all that happens below it.
static inline weight_t graph_cost(const struct graph *graph, size_t site, size_t event) {
    return graph->costs.at[site * graph->events + event];
}

// Returns the id of a site, which is added without costs if it is new, or NO_ID on failure.
uint32_t graph_add_site(struct graph *graph, struct site site);

// Frees the graph, and leaves it empty but for `events`.
void graph_free(struct graph *graph);

// A call from one function to another.
struct call {
    uint32_t caller; // a function's id
    uint32_t callee; // another function's id
    uint32_t site;   // where it is made
    double cost;     // of one event, without its sign
};

// A graph's calls, grouped by the function at one of their ends. The zero value is empty.
struct call_index {
    VEC(struct call) calls; // those of one function are neighbours
    id_vec starts;          // by function, where its calls start; one more marks the end
};

// Which end of a call an index goes by.
enum call_end { BY_CALLER, BY_CALLEE };

// Lists the calls with their costs of one event. A function's calls to itself are left out.
bool call_index_build(struct call_index *index, const struct graph *graph, size_t event,
                      enum call_end end);

// Frees the index, and leaves it empty.
void call_index_free(struct call_index *index);

// Loops with `item` pointing at each of a function's calls.
#define each_call(item, index, function)                                                           \
    for (const struct call *item = (index)->calls.at + (index)->starts.at[function];               \
         item < (index)->calls.at + (index)->starts.at[(function) + 1]; item++)
