// Tells from the names of Linux's functions whether a wake-up's stack is that of an interrupt.
#pragma once

#include "model/profile.h"

// On whose behalf the leaf of a stack ran.
enum stack_context {
    CONTEXT_UNKNOWN,     // the stack has no named kernel frames
    CONTEXT_TASK,        // the thread's own
    CONTEXT_OWN_SOFTIRQ, // the thread's own, as it delivered a packet that it had sent to loopback
    CONTEXT_INTERRUPT,   // an interrupt's, hard or soft
};

// Returns the context. For an interrupt, it sets `handler` to the index of the first frame that
// belongs to the innermost one.
enum stack_context interrupt_find(const struct profile *profile, struct stack stack,
                                  size_t *handler);
