// Estimates by which routes of calls each function was reached, from the costs of single calls.
//
// A function's cost is divided among the calls to it by their costs, and each call's part among
// the routes of its caller. Routes that would weigh too little are left out, and their part goes
// to the other routes through the same call. That bounds their number, and the time taken.
#pragma once

#include "read/callgrind/graph.h"

// Routes stop growing at this many calls, so that a long chain takes no quadratic time.
enum { DEEPEST_ROUTE = 1000 };

// One way from a root to a function.
struct route {
    uint32_t function; // where it ends
    uint32_t parent;   // the route that it extends, or NO_ID for a root
    uint32_t site;     // the call by which it does so
    uint16_t depth;    // its number of calls
    bool has_gap;      // calls between `site` and the function are left out
    double share;      // the part of the function's cost that came this way; a function's sum to 1
};

// The routes to one function: neighbours, with the largest share first.
struct route_range {
    uint32_t first; // the index of the first
    uint32_t count; // at least 1
};

// The zero value is empty.
struct routes {
    VEC(struct route) all;             // parents come before their children
    VEC(struct route_range) functions; // by function
    double least_cost;                 // what a route has to weigh to be worth a stack of its own
    bool are_estimates;                // the graph allows other answers
};

// Finds the routes by the costs of one event.
bool routes_find(struct routes *routes, const struct graph *graph, size_t event);

// Returns those of a function's routes that are worth a part of this cost: at least the first.
// Sets `share` to the sum of their shares.
struct route_range routes_worth(const struct routes *routes, uint32_t function, double cost,
                                double *share);

// Frees the routes, and leaves them empty.
void routes_free(struct routes *routes);
