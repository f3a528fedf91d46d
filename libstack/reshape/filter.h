// Applies stackfilter's steps, to a whole profile or to one stack at a time.
#pragma once

#include "reshape/step.h"
#include "reshape/stream.h"

// A list of steps, and what they need to work. It borrows all that it points to.
struct filter {
    struct profile *profile; // This has the names, and takes those that the steps make.
    struct step *steps;      // The steps, in the order in which they apply.
    size_t count;            // The number of steps.
    struct diag *diag;       // This is told when a pattern is too costly to match.
    uint32_t hidden;         // The name for a stack that has lost all its frames.
    struct buf name;         // Room for the name that is being rewritten.
};

// Prepares a filter. Fails only for lack of memory. Call filter_free in either case.
bool filter_init(struct filter *filter, struct profile *profile, struct step *steps, size_t count,
                 struct diag *diag);
// Frees what the filter holds, but not its steps.
void filter_free(struct filter *filter);

// Applies the steps to the rows of the filter's profile. Fails if no stack is left.
bool filter_profile(struct filter *filter, int threads);

// Returns whether a step needs the sums of the whole input, so that filter_stack cannot apply it.
bool filter_needs_sums(const struct filter *filter);
// Applies the steps to one stack of a stream of events. The context is a filter.
stack_edit_fn filter_stack;
