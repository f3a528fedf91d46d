// The stretch of time that --time chooses.
#pragma once

#include "base/str.h"

// One end of a window.
struct time_bound {
    bool given;    // or the window is open at this end
    bool relative; // counts from the input's first sample
    int64_t ns;    // the time, or the distance from that sample
};

// Both ends belong to the window. The zero value holds all times.
struct window {
    struct time_bound from; // its start
    struct time_bound to;   // its end
    bool has_origin;        // the input's first time is known
    int64_t origin;         // from which relative bounds count
};

// Parses "FROM,TO". Returns NULL, or what the text should have been.
const char *window_parse(struct window *window, struct str text);

// Returns whether the window leaves anything out.
static inline bool window_is_given(const struct window *window) {
    return window->from.given || window->to.given;
}

// Notes the input's first time. Later calls change nothing, until `has_origin` is cleared.
void window_set_origin(struct window *window, int64_t time);
// Returns whether the window cannot be placed yet, because it counts from an unknown origin.
bool window_awaits_origin(const struct window *window);
// Returns whether a time lies within the window.
bool window_holds(const struct window *window, int64_t time);
// Narrows a stretch of time to its part within the window. If there is none, `to` is then not
// after `from`.
void window_clip(const struct window *window, int64_t *from, int64_t *to);
