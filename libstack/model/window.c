#include "model/window.h"

#include "model/weight.h"

static bool parse_bound(struct str text, struct time_bound *bound) {
    text = str_trim(text);
    *bound = (struct time_bound){.given = text.len > 0, .relative = str_starts(text, "+")};
    if (!bound->given)
        return true;
    // A weight counts billionths, so that of a number of seconds is its nanoseconds.
    weight_t ns;
    if (weight_parse(text, &ns) != NUMBER_OK || ns < 0 || ns > INT64_MAX)
        return false;
    bound->ns = (int64_t)ns;
    return true;
}

const char *window_parse(struct window *window, struct str text) {
    bool has_comma = str_has(text, ",");
    struct str from = str_split(&text, ',');
    if (!has_comma || !parse_bound(from, &window->from) || !parse_bound(text, &window->to))
        return "FROM,TO in seconds, such as 812.5,814 or +1.5,";
    bool are_comparable = window->to.given && window->from.relative == window->to.relative;
    if (are_comparable && window->from.ns > window->to.ns)
        return "FROM before TO";
    return NULL;
}

void window_set_origin(struct window *window, int64_t time) {
    if (window->has_origin)
        return;
    window->origin = time;
    window->has_origin = true;
}

bool window_awaits_origin(const struct window *window) {
    return !window->has_origin && (window->from.relative || window->to.relative);
}

// The result is wide, because the sum may not fit 64 bits.
static weight_t time_of(const struct window *window, const struct time_bound *bound) {
    if (bound->relative)
        return (weight_t)bound->ns + window->origin;
    return bound->ns;
}

bool window_holds(const struct window *window, int64_t time) {
    if (window->from.given && time < time_of(window, &window->from))
        return false;
    return !window->to.given || time <= time_of(window, &window->to);
}

void window_clip(const struct window *window, int64_t *from, int64_t *to) {
    if (window->from.given && time_of(window, &window->from) > *from)
        *from = (int64_t)MIN(time_of(window, &window->from), *to);
    if (window->to.given && time_of(window, &window->to) < *to)
        *to = (int64_t)time_of(window, &window->to);
}
