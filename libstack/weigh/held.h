// The acquisitions that --live keeps one by one, to write them as events.
#pragma once

#include "weigh/weigher.h"

// One acquisition.
struct held_event {
    uint64_t number; // its rank in the input
    uint32_t stack;  // an id in the table of stacks
    weight_t weight;
    bool has_time; // the next two are set
    weight_t acquired, released;
    size_t size;   // of `fields`
    char fields[]; // as they were written
};

// Owns its events.
typedef VEC(struct held_event *) held_vec;

// Returns the weigher's current event, for the caller to free, or NULL if memory runs out.
struct held_event *held_event_new(const struct weigher *w, uint32_t stack, weight_t weight);
// Writes the events in the order of the input.
bool held_write(struct weigher *w, held_vec *events, const struct intern *stacks);
// Frees the events, and leaves the list empty.
void held_clear(held_vec *events);
