#include "compare/timeline.h"

#include <assert.h>

#include "base/sort.h"

#define TIMES_CURE_TEXT "give it the output of `stackcollapse --events` or `stackweight --events`"

// From the largest to the smallest.
static const struct {
    const char *name;
    int64_t ns;
} units[] = {{"s", 1000000000}, {"ms", 1000000}, {"us", 1000}, {"ns", 1}};

// A sample whose weight has not all been given out yet.
struct open_sample {
    weight_t weight;
    weight_t given;   // to earlier intervals
    uint64_t start;   // in ns from the first sample
    int64_t duration; // 0 for a point
    uint32_t leaf;
};

struct tally {
    weight_t self;
    bool is_present;
};

// One pass over the samples, in the order of time.
struct sweep {
    struct timeline *timeline;
    const struct sample_log *log;
    keyed_vec order;              // each sample's start, and its index in the log
    size_t next;                  // the first in that order that has not been opened
    VEC(struct open_sample) open; // those that reach into the current interval
    VEC(struct tally) tallies;    // of the current interval, by name
    id_vec present;               // the names that have a tally
};

bool timeline_parse_step(struct str text, int64_t *step) {
    struct str unit = str_take_back(&text, is_alpha);
    weight_t number;
    if (weight_parse(str_trim(text), &number) != NUMBER_OK || number <= 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!str_is(unit, units[i].name))
            continue;
        weight_t one_ns = WEIGHT_ONE / units[i].ns;
        if (number % one_ns != 0 || number / one_ns > INT64_MAX)
            return false;
        *step = (int64_t)(number / one_ns);
        return true;
    }
    return false;
}

static bool check_times(const struct timeline *timeline, const struct sample_log *log,
                        struct diag *diag) {
    if (timeline->profile->rows.len || !log->samples.len)
        return diag_fail(diag,
                         "--timeline needs times, and folded text has none; " TIMES_CURE_TEXT);
    size_t timeless = 0;
    vec_each (sample, &log->samples)
        if (sample->time == NO_TIME)
            timeless++;
    if (timeless)
        return diag_fail(diag,
                         "--timeline needs a time field, which is missing from %zu of %zu event%s; "
                         "use a recording that has the time of each sample",
                         timeless, log->samples.len, plural(log->samples.len));
    return true;
}

static bool sort_samples(struct sweep *sweep) {
    const struct sample_log *log = sweep->log;
    int64_t origin = INT64_MAX;
    vec_each (sample, &log->samples)
        origin = MIN(origin, sample->time);
    for (size_t i = 0; i < log->samples.len; i++) {
        uint64_t start = (uint64_t)log->samples.at[i].time - (uint64_t)origin;
        if (!vec_push(&sweep->order, (struct keyed){start, i}))
            return false;
    }
    return sort_keyed(&sweep->order);
}

// Returns the last nanosecond that a sample covers. The result is wide, since it may pass 64 bits.
static weight_t find_last_moment(const struct sweep *sweep) {
    weight_t last = 0;
    vec_each (item, &sweep->order) {
        const struct sample *sample = &sweep->log->samples.at[item->value];
        int64_t duration = sample_log_amount(sweep->log, sample).duration;
        last = MAX(last, (weight_t)item->key + MAX(duration - 1, 0));
    }
    return last;
}

static bool refuse_step(weight_t last_moment, struct diag *diag) {
    enum { READABLE_ROWS = 1000 };
    int64_t better = 1;
    while (last_moment / better >= READABLE_ROWS)
        better *= 10;
    size_t unit = 0;
    while (better < units[unit].ns)
        unit++;
    return diag_fail(diag,
                     "the samples span %.6g s, which makes more than a million intervals; "
                     "give a longer one, such as --timeline %" PRId64 "%s",
                     weight_to_double(last_moment), better / units[unit].ns, units[unit].name);
}

static bool open_samples_before(struct sweep *sweep, weight_t end) {
    for (; sweep->next < sweep->order.len; sweep->next++) {
        struct keyed item = sweep->order.at[sweep->next];
        if (item.key >= end)
            break;
        const struct sample *sample = &sweep->log->samples.at[item.value];
        struct sample_amount amount = sample_log_amount(sweep->log, sample);
        struct stack stack = sample_log_stack(sweep->log, sample);
        if (sweep->timeline->user_part)
            stack = user_part_of(sweep->timeline->user_part, stack);
        struct open_sample opened = {.weight = amount.weight,
                                     .start = item.key,
                                     .duration = amount.duration,
                                     .leaf = stack_leaf(stack)};
        if (!vec_push(&sweep->open, opened))
            return false;
    }
    return true;
}

static bool is_over_by(const struct open_sample *sample, weight_t end) {
    return end - sample->start >= sample->duration;
}

// Returns the part of a sample's weight that lies before `end`. An interval gets the difference of
// two such parts, so that rounding loses nothing.
static weight_t weight_before(const struct open_sample *sample, weight_t end) {
    if (is_over_by(sample, end))
        return sample->weight;
    weight_t part = 0;
    bool fits = weight_scale(sample->weight, end - sample->start, sample->duration, &part);
    assert(fits); // it is smaller than the weight
    (void)fits;
    return part;
}

static bool charge_open_samples(struct sweep *sweep, weight_t end) {
    size_t still_open = 0;
    vec_each (sample, &sweep->open) {
        struct tally *tally = &sweep->tallies.at[sample->leaf];
        if (!tally->is_present && !vec_push(&sweep->present, sample->leaf))
            return false;
        tally->is_present = true;

        weight_t due = weight_before(sample, end);
        weight_add(&tally->self, due - sample->given);
        sample->given = due;
        if (!is_over_by(sample, end))
            sweep->open.at[still_open++] = *sample;
    }
    sweep->open.len = still_open;
    return true;
}

// Of equal weights, the first name in the alphabet wins, so that the input's order does not matter.
static bool beats_top(const struct profile *profile, const struct interval *interval, uint32_t name,
                      weight_t self) {
    if (interval->top == NO_ID)
        return true;
    if (self != interval->self)
        return self > interval->self;
    return str_compare(profile_name(profile, name), profile_name(profile, interval->top)) < 0;
}

// Sums up the current interval, and clears the tallies for the next.
static struct interval close_interval(struct sweep *sweep) {
    struct interval interval = {.top = NO_ID};
    vec_each (name, &sweep->present) {
        weight_t self = sweep->tallies.at[*name].self;
        sweep->tallies.at[*name] = (struct tally){0};
        weight_add(&interval.total, self);
        if (beats_top(sweep->timeline->profile, &interval, *name, self)) {
            interval.top = *name;
            interval.self = self;
        }
    }
    sweep->present.len = 0;
    return interval;
}

static bool refuse_sum(struct diag *diag) {
    return diag_fail(diag, "a sum overflows " WEIGHT_LIMIT_TEXT "; use a larger unit");
}

static bool fill_intervals(struct sweep *sweep, struct diag *diag) {
    struct timeline *timeline = sweep->timeline;
    weight_t last_moment = find_last_moment(sweep);
    if (last_moment / timeline->step >= MAX_INTERVALS)
        return refuse_step(last_moment, diag);
    if (!vec_extend(&sweep->tallies, intern_count(&timeline->profile->names)))
        return false;

    for (weight_t start = 0; start <= last_moment; start += timeline->step) {
        weight_t end = start + timeline->step;
        if (!open_samples_before(sweep, end) || !charge_open_samples(sweep, end))
            return false;
        struct interval interval = close_interval(sweep);
        if (!weight_fits(interval.total) || !weight_fits(interval.self))
            return refuse_sum(diag);
        weight_add(&timeline->total, interval.total);
        if (!vec_push(&timeline->intervals, interval))
            return false;
    }
    assert(sweep->next == sweep->order.len && !sweep->open.len);
    if (!weight_fits(timeline->total))
        return refuse_sum(diag);
    return true;
}

bool timeline_build(struct timeline *timeline, const struct sample_log *log, struct diag *diag) {
    assert(timeline->step > 0);
    struct sweep sweep = {.timeline = timeline, .log = log};
    bool ok =
        check_times(timeline, log, diag) && sort_samples(&sweep) && fill_intervals(&sweep, diag);
    vec_free(&sweep.order);
    vec_free(&sweep.open);
    vec_free(&sweep.tallies);
    vec_free(&sweep.present);
    return ok;
}
