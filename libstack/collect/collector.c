#include "collect/collector.h"

#include "model/metric.h"
#include "model/tier.h"

enum { MOST_METRICS_NAMED = 12 };

static bool set_unit(struct collector *c, const char *unit, const char *place) {
    bool is_new = !c->profile->unit;
    if (!profile_set_unit(c->profile, str_of(unit), place, c->diag))
        return false;
    if (is_new && c->profile->unit && c->events)
        buf_printf(&c->events->buf, "# unit: %s\n", c->profile->unit);
    return true;
}

bool collector_start(struct collector *c, const struct read_options *options,
                     struct profile *profile, struct output *events, struct diag *diag) {
    *c = (struct collector){.options = options,
                            .diag = diag,
                            .profile = profile,
                            .events = events,
                            .diff.mode = options->diff};
    return set_unit(c, options->unit, "--unit");
}

void collector_start_input(struct collector *c, const char *name) {
    c->input_name = name;
    c->has_first_time = false;
}

static bool declare_metric(struct collector *c, struct str name, struct str unit) {
    struct buf canonical = {0};
    metric_canonical(&canonical, name);
    uint32_t group = canonical.failed ? NO_ID : intern_add(&c->groups, buf_str(&canonical));
    uint32_t unit_id = intern_add(&c->units, unit);
    buf_free(&canonical);
    return group != NO_ID && unit_id != NO_ID &&
           vec_push(&c->metrics,
                    (struct metric){.group = group, .unit = intern_key(&c->units, unit_id).ptr});
}

uint32_t collector_metric(struct collector *c, struct str name, struct str unit) {
    if (!c->metrics.len || !str_eq(name, intern_key(&c->metric_names, c->latest))) {
        uint32_t id = intern_add(&c->metric_names, name);
        if (id == NO_ID || (id == c->metrics.len && !declare_metric(c, name, unit)))
            return NO_ID;
        c->latest = id;
    }
    struct metric *metric = &c->metrics.at[c->latest];
    if (unit.len && !str_is(unit, metric->unit)) {
        // Another input's metric of the same name: the next sample holds it against the profile's.
        uint32_t unit_id = intern_add(&c->units, unit);
        if (unit_id == NO_ID)
            return NO_ID;
        metric->unit = intern_key(&c->units, unit_id).ptr;
    }
    return c->latest;
}

static bool decide(struct collector *c, uint32_t id) {
    struct str name = intern_key(&c->metric_names, id);
    if (c->options->metric)
        return metric_matches(str_of(c->options->metric), name);
    if (c->events || !name.len)
        return true;
    if (!c->has_default)
        c->default_group = c->metrics.at[id].group;
    c->has_default = true;
    return c->metrics.at[id].group == c->default_group;
}

bool collector_takes(struct collector *c, uint32_t metric) {
    struct metric *m = &c->metrics.at[metric];
    if (m->verdict == METRIC_UNDECIDED)
        m->verdict = decide(c, metric) ? METRIC_TAKEN : METRIC_LEFT;
    return m->verdict == METRIC_TAKEN;
}

void collector_take_by_default(struct collector *c, uint32_t metric) {
    if (!c->options->metric)
        c->metrics.at[metric].verdict = METRIC_TAKEN;
}

void collector_tally(struct collector *c, uint32_t metric, weight_t weight) {
    c->metrics.at[metric].samples++;
    weight_add(&c->metrics.at[metric].total, weight);
}

static weight_t bound_time(const struct collector *c, const struct time_bound *bound) {
    return (weight_t)bound->ns + (bound->relative ? c->first_time : 0);
}

void collector_set_first_time(struct collector *c, int64_t time) {
    if (!c->has_first_time)
        c->first_time = time;
    c->has_first_time = true;
}

void collector_clip(struct collector *c, int64_t *from, int64_t *to) {
    const struct read_options *o = c->options;
    if (o->from.given && bound_time(c, &o->from) > *from)
        *from = (int64_t)MIN(bound_time(c, &o->from), *to);
    if (o->to.given && bound_time(c, &o->to) < *to)
        *to = (int64_t)bound_time(c, &o->to);
    c->outside_window += *to <= *from;
}

static bool check_window(struct collector *c, const struct event *event, bool *inside) {
    const struct time_bound *from = &c->options->from, *to = &c->options->to;
    *inside = true;
    if (!from->given && !to->given)
        return true;
    if (!(event->has & HAS_TIME))
        return diag_fail(c->diag,
                         "%s: --time needs samples with times, and these have none; for perf, add "
                         "time to `perf script -F`",
                         c->input_name);
    collector_set_first_time(c, event->time);
    *inside = (!from->given || event->time >= bound_time(c, from)) &&
              (!to->given || event->time <= bound_time(c, to));
    c->outside_window += !*inside;
    return true;
}

static bool merge_tiers(struct collector *c, struct stack *stack) {
    struct intern *names = &c->profile->names;
    c->merged_frames.len = 0;
    for (size_t i = 0; i < stack->depth; i++) {
        c->merged_name.len = 0;
        name_without_tier(&c->merged_name, intern_key(names, stack->frames[i]));
        uint32_t id = c->merged_name.failed ? NO_ID : intern_add(names, buf_str(&c->merged_name));
        if (id == NO_ID || !vec_push(&c->merged_frames, id))
            return false;
    }
    *stack = stack_of(&c->merged_frames);
    return true;
}

static bool write_event(struct collector *c, const struct event *event) {
    struct event written = *event;
    if (c->options->naming.merge_tiers && !merge_tiers(c, &written.stack))
        return false;
    c->taken++;
    event_format(&c->events->buf, &c->profile->names, &written);
    return output_spill(c->events);
}

// Counts of calls and nanoseconds do not add up, although neither input may state its unit.
static bool check_measure(struct collector *c, uint32_t metric, const struct event *event) {
    if (!(event->has & HAS_WEIGHT)) {
        c->counting_input = c->input_name;
    } else if (event->weight != WEIGHT_ONE) {
        // A bare weight, as in a graph, may well be an earlier count.
        bool is_bare = event->has == HAS_WEIGHT && !event->name.len && !*c->metrics.at[metric].unit;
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

bool collector_add(struct collector *c, uint32_t metric, const struct event *event) {
    if (metric == NO_ID)
        return false;
    bool takes = collector_takes(c, metric), inside;
    if (!check_window(c, event, &inside))
        return false;
    if (!inside)
        return true;
    weight_t weight = event->has & HAS_WEIGHT && !c->options->count ? event->weight : WEIGHT_ONE;
    collector_tally(c, metric, weight);
    if (!takes || c->options->list)
        return true;
    if (event->stack.depth > MAX_DEPTH)
        return diag_fail(c->diag, "%s: " TOO_DEEP_TEXT, c->input_name);
    const char *unit = c->metrics.at[metric].unit;
    if (*unit && !c->options->count && !set_unit(c, unit, c->input_name))
        return false;
    if (!c->events) {
        if (!c->options->count && !check_measure(c, metric, event))
            return false;
        c->taken++;
        c->diff.seen_plain = true;
        return profile_queue(c->profile, event->stack, weight, 0);
    }
    struct event weighed = *event;
    weighed.weight = weight;
    weighed.has |= HAS_WEIGHT;
    return write_event(c, &weighed);
}

bool collector_add_pair(struct collector *c, uint32_t metric, const struct event *event,
                        weight_t before) {
    const struct read_options *o = c->options;
    if (o->list)
        return collector_add(c, metric, event);
    if (c->events || o->count || o->metric || o->from.given || o->to.given)
        return diag_fail(c->diag, "%s: " NO_SAMPLES_IN_DIFF, c->input_name);
    c->taken++;
    c->profile->is_diff = true;
    return set_unit(c, c->metrics.at[metric].unit, c->input_name) &&
           profile_queue(c->profile, event->stack, event->weight, before);
}

bool collector_add_side(struct collector *c, const struct event *event) {
    if (!c->events || (c->options->metric && !str_is(event->name, c->options->metric)))
        return true;
    bool inside = true;
    bool window_unplaced =
        !c->has_first_time && (c->options->from.relative || c->options->to.relative);
    if (window_unplaced)
        inside = !c->options->from.given;
    else if (!check_window(c, event, &inside))
        return false;
    return !inside || write_event(c, event);
}

bool collector_pause(struct collector *c) {
    return !c->events || output_flush(c->events);
}

bool collector_pause_if_idle(struct collector *c, const struct input *in) {
    return input_buffered(in).len || in->ended || in->is_directory || collector_pause(c);
}

// Lists the named metrics, or only those that were left out.
static void name_metrics(const struct collector *c, bool only_left, struct buf *names) {
    for (size_t id = 0, named = 0; id < c->metrics.len && named <= MOST_METRICS_NAMED; id++) {
        struct str name = intern_key(&c->metric_names, id);
        if (!name.len ||
            (only_left && (c->metrics.at[id].verdict != METRIC_LEFT || !c->metrics.at[id].samples)))
            continue;
        buf_list_item(names, named++ < MOST_METRICS_NAMED ? name : STR("and more (see --list)"));
    }
}

static bool any_metric_taken(struct collector *c) {
    for (uint32_t id = 0; id < c->metrics.len; id++)
        if (collector_takes(c, id))
            return true;
    return false;
}

static bool explain_nothing(struct collector *c) {
    const char *input = c->input_name;
    if (c->options->metric && c->metrics.len && !any_metric_taken(c)) {
        struct buf names = {0};
        name_metrics(c, false, &names);
        diag_describe(c->diag, "%s: no metric matches %s; %s%s", input, c->options->metric,
                      names.len ? "choose from: " : "this input names none, so leave out --metric",
                      buf_cstr(&names));
        buf_free(&names);
        return false;
    }
    if (c->outside_window)
        return diag_fail(c->diag,
                         "%s: no stacks lie within --time; the first sample is at %.6f s, and "
                         "+SECONDS counts from there",
                         input, (double)c->first_time / 1e9);
    return diag_fail(
        c->diag, "%s: no stacks found; %s", input,
        c->why_empty ? c->why_empty
                     : "the input is empty or has no samples, so check the command that made it");
}

bool collector_finish(struct collector *c) {
    if (c->options->list)
        return c->metrics.len || explain_nothing(c);
    if (!c->taken)
        return explain_nothing(c);
    struct buf others = {0};
    if (!c->options->metric)
        name_metrics(c, true, &others);
    if (others.len)
        diag_warn(c->diag, "%s: took %s and left out %s; choose with --metric NAME", c->input_name,
                  intern_key(&c->groups, c->default_group).ptr, buf_cstr(&others));
    buf_free(&others);
    return folded_settle(&c->diff, c->profile, c->diag);
}

bool collector_list(const struct collector *c, struct output *out) {
    buf_text(&out->buf, "metric\tsamples\ttotal\tunit\n");
    for (size_t id = 0; id < c->metrics.len; id++) {
        const struct metric *metric = &c->metrics.at[id];
        struct str name = intern_key(&c->metric_names, id);
        buf_printf(&out->buf, "%s\t%" PRIu64 "\t", name.len ? name.ptr : "-", metric->samples);
        if (weight_fits(metric->total))
            weight_format(&out->buf, metric->total);
        else
            buf_text(&out->buf, "overflow");
        const char *unit = *metric->unit ? metric->unit : name.len ? NULL : c->profile->unit;
        buf_printf(&out->buf, "\t%s\n", unit ? unit : "-");
    }
    return output_spill(out);
}

void collector_free(struct collector *c) {
    intern_free(&c->metric_names);
    vec_free(&c->metrics);
    intern_free(&c->groups);
    intern_free(&c->units);
    vec_free(&c->merged_frames);
    buf_free(&c->merged_name);
}
