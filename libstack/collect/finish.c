// What a collector says and does once the readers are through.
#include "collect/state.h"

bool collector_end_input(struct collector *c) {
    const struct read_options *options = c->options;
    c->period = MAX(c->period, metric_table_period(&c->metrics));
    if (c->timeless)
        diag_warn(c->diag,
                  "%s: perf's off-CPU summaries have no time, so --time left out %" PRIu64
                  "; run without --time to count them",
                  c->input_name, c->timeless);
    bool asks_for_roots = options->pid || options->tid || options->no_comm;
    if (asks_for_roots && !c->input_has_roots && !options->list)
        diag_warn(c->diag,
                  "%s: these stacks are named already or have no threads, so --pid, --tid and "
                  "--no-comm do nothing; give them with the profiler's output, or use "
                  "stackweight --root",
                  c->input_name);
    if (options->style.srcline && c->input_has_code && !c->input_has_lines && !options->list)
        diag_warn(c->diag,
                  "%s: no frame has a known source line, so the names stay as they are; build "
                  "native code with -g, and for perf's text give --context, or print it with "
                  "`perf script -F +srcline`",
                  c->input_name);
    bool lacks_level = options->style.level != LEVEL_FUNCTION && !c->input_has_level;
    if (lacks_level && c->input_has_code && !options->list)
        return frames_refuse_level(c);
    return true;
}

static void warn_of_cut_switches(struct collector *c) {
    if (c->window_cuts_switches)
        diag_warn(c->diag,
                  "%s: --time has cut off context switches, so sleeps that cross its edges will be "
                  "missing or short; for time off the CPU, use `stackweight --time` instead",
                  c->input_name);
}

static bool explain_nothing(struct collector *c) {
    if (!metric_table_check_wanted(&c->metrics, c->input_name, c->diag))
        return false;
    if (c->outside_window)
        return diag_fail(c->diag,
                         "%s: no stacks lie within --time; the first sample is at %.6f s, and "
                         "+SECONDS counts from there",
                         c->input_name, (double)c->window.origin / 1e9);
    const char *reason = c->why_empty;
    if (!reason)
        reason = "the input is empty or has no samples, so check the command that made it";
    return diag_fail(c->diag, "%s: no stacks found; %s", c->input_name, reason);
}

static bool restyle_row(void *collector, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    struct stack stack = stack_of(frames);
    if (!frames_restyle_stack(collector, &stack))
        return false;
    *keep = true;
    frames->len = 0;
    return ids_append(frames, stack.frames, stack.depth);
}

// Adds to the header what follows from the samples themselves.
static bool complete_header(struct collector *c) {
    struct profile_header *header = &c->profile->header;
    struct str unit = metric_table_implied_unit(&c->metrics);
    weight_t period = c->period;
    if (c->options->count) {
        // What was counted may have been sums, such as folded lines.
        if (!metric_table_is_sampled(&c->metrics))
            return true;
        unit = STR("samples");
        period = WEIGHT_ONE;
    } else if (c->events && !metric_table_is_uniform(&c->metrics)) {
        // Events of several kinds share neither a unit nor a period.
        return true;
    }

    // A period that one input states must not hide the larger one of another.
    if (c->options->header || header->period.after)
        header->period.after = MAX(header->period.after, period);
    if (!c->options->header || header->unit)
        return true;
    return profile_header_set_unit(header, unit, c->input_name, c->diag);
}

bool collector_finish(struct collector *c) {
    if (c->options->list)
        return c->metrics.metrics.len || explain_nothing(c);
    warn_of_cut_switches(c);
    if (!c->taken)
        return explain_nothing(c);
    metric_table_warn_of_others(&c->metrics, c->input_name, c->diag);
    if (!folded_settle(&c->diff, c->profile, c->diag))
        return false;
    if (!complete_header(c))
        return false;
    if (c->events)
        samples_write_header(c);
    // Only now are the leaves' names known, since a diff's first weights stood in them.
    return !frames_need_restyling(c) || profile_restack(c->profile, restyle_row, c);
}

static const char *listed_unit(const struct collector *c, const struct metric_spec *metric) {
    if (metric->unit.len)
        return metric->unit.ptr;
    // Our own text has no names for its metrics, and states its unit in a comment.
    if (!metric->name.len && c->profile->header.unit)
        return c->profile->header.unit;
    return "-";
}

bool collector_list(const struct collector *c, struct output *out) {
    buf_text(&out->buf, "metric\tsamples\ttotal\tunit\n");
    vec_each (metric, &c->metrics.metrics) {
        const char *name = metric->spec.name.len ? metric->spec.name.ptr : "-";
        buf_printf(&out->buf, "%s\t%" PRIu64 "\t", name, metric->samples);
        if (weight_fits(metric->total))
            weight_format(&out->buf, metric->total);
        else
            buf_text(&out->buf, "overflow");
        buf_printf(&out->buf, "\t%s\n", listed_unit(c, &metric->spec));
    }
    return output_spill(out);
}
