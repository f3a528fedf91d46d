// --wakers: which wake-up ended a sleep, and which code is to blame for it.
#pragma once

#include "weigh/weigher.h"

// What the wake-ups of a run share.
struct wakers {
    int target;        // the slot of the woken thread's id
    int context;       // the slot that says whether an interrupt was running
    id_vec marked;     // by name: the id of that name with _[w], or NO_ID
    uint64_t wake_ups; // all that were read
    uint64_t doubtful; // sleeps blamed on code that may only have been interrupted
};

// The wake-up that is kept for one thread. The zero value is none.
struct waker {
    bool is_known;     // there is one, and the other fields are set
    bool is_early;     // it came before the switch out, and so may have ended no sleep
    bool is_interrupt; // `frames` holds only those of the handler, or none
    bool is_doubtful;  // nothing tells whether it came from an interrupt
    weight_t time;     // when it came
    id_vec frames;     // its stack, from the root
};

// A wake-up, whose other fields are in the weigher's record.
struct wake_up {
    struct stack stack; // of the code that was running
    weight_t time;      // when it came
    bool is_completion; // it is a sched_wakeup, which follows the sched_waking
    bool target_is_out; // the woken thread has left the CPU
    bool has_no_sender; // the running thread was the idle task, or the woken one itself
};

// Asks for the fields that wake-ups need. Fails as weigher_want does.
bool wakers_start(struct weigher *w, struct wakers *wakers);

// Keeps a wake-up, unless a better one is kept already. Returns false if memory ran out.
bool waker_note(struct weigher *w, const struct wakers *wakers, struct waker *waker,
                const struct wake_up *wake_up);

// Drops the wake-up.
static inline void waker_forget(struct waker *waker) {
    waker->is_known = false;
}

// Drops an early wake-up that cannot have ended the sleep from `start` to `end`.
void waker_settle(struct waker *waker, weight_t start, weight_t end);

// Appends `--` and the waker's frames, leaf first. `is_open` says that the sleep outlasts the
// recording. Returns false if memory ran out.
bool waker_append(struct weigher *w, struct wakers *wakers, const struct waker *waker, bool is_open,
                  id_vec *frames);

// Warns if wake-ups were not recorded, or not well enough.
void wakers_report(struct weigher *w, const struct wakers *wakers);
