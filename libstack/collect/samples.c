// Takes samples in: applies --metric, --time and --count, and then writes or adds each.
#include <assert.h>

#include "collect/state.h"
#include "model/location.h"

bool samples_are_needed(const struct collector *c) {
    const struct read_options *options = c->options;
    if (c->events || options->sink.take)
        return true;
    return options->count || options->metric || window_is_given(&c->window);
}

static bool is_switch(struct str event) {
    return str_starts(event, "switch-") || str_starts(event, "sched:sched_switch");
}

// Sets `inside` to whether the event lies within --time. Fails if it has no time to tell by.
static bool check_window(struct collector *c, const struct event *event, bool *inside) {
    *inside = true;
    if (!window_is_given(&c->window))
        return true;
    if (!(event->has & HAS_TIME))
        return diag_fail(c->diag,
                         "%s: --time needs samples with times, and these have none; leave it out, "
                         "or if this is perf's text, add "
                         "time to `perf script -F`",
                         c->input_name);
    window_set_origin(&c->window, event->time);
    *inside = window_holds(&c->window, event->time);
    if (*inside)
        return true;
    c->outside_window++;
    if (c->events && is_switch(event->name))
        c->window_cuts_switches = true;
    return true;
}

// Counts of calls and nanoseconds do not add up, although neither input may state its unit.
static bool check_measure(struct collector *c, const struct metric_spec *metric,
                          const struct event *event) {
    if (!(event->has & HAS_WEIGHT)) {
        c->counting_input = c->input_name;
    } else if (event->weight != WEIGHT_ONE) {
        // A bare weight, as in a graph, may well be an earlier count.
        bool is_bare = event->has == HAS_WEIGHT && !metric->name.len && !metric->unit.len;
        if (!is_bare)
            c->measuring_input = c->input_name;
    }
    if (!c->counting_input || !c->measuring_input || c->counting_input == c->measuring_input)
        return true;
    return diag_fail(
        c->diag,
        "%s: its samples are only counted, but those of %s weigh their period or "
        "value, so the units differ; collapse each by itself, or count both with --count",
        c->counting_input, c->measuring_input);
}

static bool check_unit(struct collector *c, const struct metric_spec *metric,
                       const struct event *event) {
    if (c->options->count)
        return true;
    if (metric->unit.len &&
        !profile_header_set_unit(&c->profile->header, metric->unit, c->input_name, c->diag))
        return false;
    return c->events || check_measure(c, metric, event);
}

void samples_write_header(struct collector *c) {
    const struct profile_header *header = &c->profile->header;
    struct profile_header news = {0};
    if (!c->unit_is_written)
        news.unit = header->unit;
    if (header->period.after != c->written_period)
        news.period = header->period;
    profile_header_format(&c->events->buf, &news, false);
    c->unit_is_written = header->unit != NULL;
    c->written_period = header->period.after;
}

static bool write_event(struct collector *c, struct event event) {
    samples_write_header(c);
    if (frames_need_restyling(c) && !frames_restyle_stack(c, &event.stack))
        return false;
    c->taken++;
    event_format(&c->writer, &c->events->buf, &c->profile->names, &event);
    return output_spill(c->events);
}

// Adds the place of the leaf of `frames` to an event's fields.
static bool add_location(struct collector *c, struct stack frames, struct event *event) {
    struct frame leaf = frame_table_get(&c->frames.table, frames.frames[frames.depth - 1]);
    buf_set(&c->located_fields, event->fields);
    location_format(&c->located_fields, &leaf);
    event->fields = buf_str(&c->located_fields);
    return !c->located_fields.failed;
}

// Hands a sample to whatever takes it: the events, the sink or the profile.
static bool deliver(struct collector *c, const struct event *event, struct taken_sample *sample) {
    if (c->events) {
        struct event weighed = *event;
        weighed.stack = sample->names;
        weighed.weight = sample->weight;
        weighed.has |= HAS_WEIGHT;
        bool has_location = c->options->locations && sample->frames.depth;
        if (has_location && !add_location(c, sample->frames, &weighed))
            return false;
        return write_event(c, weighed);
    }
    c->taken++;
    c->diff.seen_plain = true;
    const struct sample_sink *sink = &c->options->sink;
    if (!sink->take)
        return profile_queue(c->profile, sample->names, sample->weight);
    sample->table = &c->frames.table;
    return sink->take(sink->context, sample);
}

// The stacks of `sample` stand in for the event's own.
static bool add_sample(struct collector *c, uint32_t metric, const struct event *event,
                       struct taken_sample *sample) {
    if (metric == NO_ID)
        return false;
    const struct metric_spec *spec = &c->metrics.metrics.at[metric].spec;
    bool is_needed = collector_needs_stack(c, metric);
    bool is_bookkeeping = spec->role == METRIC_ON_REQUEST && !c->options->metric;
    bool inside = true;
    if (!is_bookkeeping && !check_window(c, event, &inside))
        return false;
    if (!inside)
        return true;

    weight_t weight = WEIGHT_ONE;
    if ((event->has & HAS_WEIGHT) && !c->options->count)
        weight = event->weight;
    else if (event->merged)
        weight *= event->merged;
    metric_table_tally(&c->metrics, metric, weight);
    if (!is_needed)
        return true;
    if (sample->names.depth > MAX_DEPTH)
        return diag_fail(c->diag, "%s: " TOO_DEEP_TEXT, c->input_name);
    if (!check_unit(c, spec, event))
        return false;
    sample->weight = weight;
    return deliver(c, event, sample);
}

bool samples_add_named(struct collector *c, uint32_t metric, const struct event *event) {
    return add_sample(c, metric, event, &(struct taken_sample){.names = event->stack});
}

bool samples_add_placed(struct collector *c, uint32_t metric, const struct event *event,
                        const struct frame *place) {
    struct taken_sample sample = {
        .frames = event->stack, .names = event->stack, .only_leaf_is_placed = true};
    return frames_place_stack(c, &sample.frames, *place) && add_sample(c, metric, event, &sample);
}

bool collector_add(struct collector *c, uint32_t metric, const struct event *event) {
    struct taken_sample sample = {.frames = event->stack, .names = event->stack};
    return frames_name_stack(c, &sample.names) && add_sample(c, metric, event, &sample);
}

bool collector_add_summary(struct collector *c, uint32_t metric, const struct event *event) {
    assert(!(event->has & HAS_TIME));
    if (metric == NO_ID || !window_is_given(&c->window))
        return collector_add(c, metric, event);
    if (collector_uses(c, metric))
        c->timeless++;
    return true;
}

// Returns the index of the set's metric that gives the weights.
static size_t choose_value(struct collector *c, const struct metric_set *set) {
    assert(set->preferred < set->count);
    if (!c->options->metric)
        return set->preferred;
    for (size_t i = set->count; i-- > 0;)
        if (metric_table_takes(&c->metrics, set->metrics[i]))
            return i;
    return set->preferred;
}

// An event shows all of a sample's values, so it is worth writing even if its weight is 0.
static bool is_worth_adding(const struct collector *c, weight_t weight) {
    return weight != 0 || c->events;
}

bool collector_values_need_stack(struct collector *c, const struct metric_set *set,
                                 const weight_t *values) {
    size_t chosen = choose_value(c, set);
    return is_worth_adding(c, values[chosen]) && collector_needs_stack(c, set->metrics[chosen]);
}

bool collector_add_values(struct collector *c, const struct metric_set *set, const weight_t *values,
                          const struct event *event) {
    const struct metric *metrics = c->metrics.metrics.at;
    size_t chosen = choose_value(c, set);
    buf_set(&c->fields, event->fields);
    for (size_t i = 0; i < set->count; i++) {
        if (c->events)
            field_add_number(&c->fields, metrics[set->metrics[i]].spec.name, values[i]);
        if (i != chosen && values[i])
            metric_table_tally(&c->metrics, set->metrics[i], values[i]);
    }
    if (c->fields.failed)
        return false;
    if (!is_worth_adding(c, values[chosen]))
        return true;

    struct event weighed = *event;
    weighed.name = metrics[set->metrics[chosen]].spec.name;
    weighed.weight = values[chosen];
    weighed.has |= HAS_WEIGHT;
    weighed.fields = buf_str(&c->fields);
    return collector_add(c, set->metrics[chosen], &weighed);
}

// Fails if the stacks so far have other runs or another scale than a graph with this header.
static bool check_diffs_merge(struct collector *c, const struct profile_header *header) {
    const struct profile_header *earlier = &c->profile->header;
    if (!c->taken)
        return true;
    if (!runs_equal(earlier->runs, header->runs))
        return diag_fail(c->diag, "%s: " RUNS_MERGE_TEXT, c->input_name);
    if (earlier->scale != header->scale)
        return diag_fail(c->diag, "%s: " SCALES_DIFFER_TEXT, c->input_name);
    return true;
}

bool collector_start_diff(struct collector *c, const struct profile_header *header) {
    if (c->options->list)
        return true;
    if (samples_are_needed(c))
        return diag_fail(c->diag, "%s: " NO_SAMPLES_IN_DIFF, c->input_name);
    if (!check_diffs_merge(c, header))
        return false;
    if (!profile_header_merge(&c->profile->header, header, c->input_name, c->diag))
        return false;
    // Text with runs leaves no doubt about its weights, so a graph of runs merges with it.
    if (header->runs.before)
        return profile_set_columns(c->profile, header->runs);
    c->diff.seen_graph = true;
    return profile_set_columns(c->profile, COLUMNS_OF_DIFF);
}

bool collector_add_diff_row(struct collector *c, uint32_t metric, struct stack stack,
                            const weight_t *weights, weight_t after) {
    if (c->options->list) {
        struct event event = {.stack = stack, .has = HAS_WEIGHT, .weight = after};
        return collector_add(c, metric, &event);
    }
    struct str unit = c->metrics.metrics.at[metric].spec.unit;
    if (!profile_header_set_unit(&c->profile->header, unit, c->input_name, c->diag))
        return false;
    if (!frames_name_stack(c, &stack))
        return false;
    c->taken++;
    return profile_queue_row(c->profile, stack, weights);
}

bool collector_add_side(struct collector *c, const struct event *event) {
    assert(!event->stack.depth);
    if (!c->events)
        return true;
    if (c->options->metric && !str_is(event->name, c->options->metric))
        return true;
    bool inside;
    if (window_awaits_origin(&c->window))
        inside = !c->window.from.given; // it comes before the first sample
    else if (!check_window(c, event, &inside))
        return false;
    return !inside || write_event(c, *event);
}
