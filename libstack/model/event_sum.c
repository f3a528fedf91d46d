#include "model/event_sum.h"

#include "model/event_detect.h"
#include "model/foreign.h"

void event_sum_init(struct event_sum *sum, const struct event_sum_options *options) {
    *sum = (struct event_sum){.options = *options};
    metric_table_init(&sum->kinds, options->metric, false);
}

void event_sum_free(struct event_sum *sum) {
    metric_table_free(&sum->kinds);
    event_parser_free(&sum->parser);
    location_parser_free(&sum->locations);
}

static bool skip_weightless(struct line_reader *reader, const struct stack_line *line) {
    struct event_sum *sum = reader->context;
    const struct input *in = reader->damage.in;
    if (in->diag->strict && !sum->weighed)
        return refuse_weightless_events(in, sum->options.tool);
    sum->weightless++;
    return damage_note(
        &reader->damage, line->number,
        "the event has no weight field, which `stackweight --by FIELD` makes up for");
}

static void tally(struct event_sum *sum, uint32_t kind, const struct event *event) {
    metric_table_tally(&sum->kinds, kind, event->weight);
    // An event from a pprof file is the sum of several samples, and says how many.
    int64_t samples;
    if (event_find_integer(event, "samples", &samples) && samples > 1 && samples <= UINT32_MAX)
        sum->kinds.metrics.at[kind].samples += (uint64_t)samples - 1;
}

static bool add_sample(struct line_reader *reader, const struct stack_line *line,
                       const struct event *event) {
    struct event_sum *sum = reader->context;
    sum->weighed++;
    if (!sum->options.log || !event->stack.depth) {
        struct stack_line folded = {
            .number = line->number, .stack = event->stack, .weight = event->weight};
        return folded_accept(sum->options.guess, reader, &folded);
    }
    reader->damage.good++;
    sum->options.guess->singles++;
    int64_t duration;
    bool has_duration = event_find_integer(event, "duration", &duration);
    return sample_log_add(sum->options.log, event, has_duration ? &duration : NULL);
}

// A damaged place skips the whole event, as it does in stackannotate.
static bool add_placed_sample(struct line_reader *reader, const struct stack_line *line,
                              const struct event *event, uint32_t kind) {
    struct event_sum *sum = reader->context;
    struct frame leaf = {0};
    const char *fault;
    if (!location_parse(&sum->locations, event->fields, &leaf, &fault))
        return false;
    if (fault)
        return damage_note(&reader->damage, line->number, fault);
    if (line->is_event)
        tally(sum, kind, event);
    return add_sample(reader, line, event) && sample_log_add_place(sum->options.log, &leaf);
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    struct event_sum *sum = reader->context;
    struct event event;
    const char *fault;
    if (!event_parse(&sum->parser, line, &event, &fault))
        return false;
    if (fault)
        return damage_note(&reader->damage, line->number, fault);
    if (line->is_event && !event.stack.depth) {
        reader->damage.good++;
        return true;
    }

    struct metric_spec spec = {.name = event.name, .is_sampled = true};
    uint32_t kind = metric_table_declare(&sum->kinds, &spec);
    if (kind == NO_ID)
        return false;
    if (!metric_table_takes(&sum->kinds, kind)) {
        metric_table_tally(&sum->kinds, kind, event.weight);
        reader->damage.good++;
        return true;
    }
    if (!(event.has & HAS_WEIGHT))
        return skip_weightless(reader, line);
    const struct sample_log *log = sum->options.log;
    if (log && log->keeps_places && event.stack.depth)
        return add_placed_sample(reader, line, &event, kind);
    // A folded line is a sum, which tells nothing about the unit or the period.
    if (line->is_event)
        tally(sum, kind, &event);
    return add_sample(reader, line, &event);
}

static bool accept_comment(struct line_reader *reader, struct str text) {
    struct event_sum *sum = reader->context;
    weight_t period;
    if (str_eat(&text, "unit:")) {
        if (str_trim(text).len)
            sum->states_unit = true;
    } else if (str_eat(&text, "period:")) {
        if (weight_parse(str_trim(text), &period) == NUMBER_OK && period > 0)
            sum->states_period = true;
    }
    return true;
}

// Each input has a unit and a period of its own, but the choice of a kind stays.
static void start_input(struct event_sum *sum) {
    sum->states_unit = false;
    sum->states_period = false;
    sum->weighed = 0;
    sum->weightless = 0;
    vec_each (kind, &sum->kinds.metrics) {
        kind->samples = 0;
        kind->total = 0;
    }
}

// Fills in what the input's comments have not said.
static bool imply_header(const struct event_sum *sum, const struct input *in) {
    struct profile_header *header = &sum->options.profile->header;
    if (!sum->states_period) {
        bool is_before = sum->options.guess->side == SIDE_BEFORE;
        weight_t *period = is_before ? &header->period.before : &header->period.after;
        weight_t mean = metric_table_period(&sum->kinds);
        *period = MAX(*period, mean);
    }
    if (sum->states_unit)
        return true;
    struct str unit = metric_table_implied_unit(&sum->kinds);
    return profile_header_set_unit(header, unit, in->name, in->diag);
}

// Gives the log the name of the kinds that were taken, if they have one in common.
static bool name_log(struct event_sum *sum) {
    struct buf *name = &sum->options.log->event_name;
    const struct metric *first = NULL;
    vec_each (kind, &sum->kinds.metrics) {
        if (kind->verdict != METRIC_TAKEN)
            continue;
        if (!first) {
            first = kind;
            buf_set(name, kind->spec.name);
        } else if (kind->group == first->group) {
            buf_set(name, intern_key(&sum->kinds.groups, kind->group));
        } else {
            name->len = 0;
            break;
        }
    }
    return !name->failed;
}

bool event_sum_read(struct event_sum *sum, struct input *in) {
    const struct event_sum_options *options = &sum->options;
    if (!refuse_foreign(in, options->tool))
        return false;
    if (options->guess->mode == DIFF_YES)
        return diag_fail(in->diag, "%s: " EVENTS_ARE_NO_DIFF_TEXT, in->name);

    start_input(sum);
    struct line_reader reader = {.profile = options->profile,
                                 .threads = options->threads,
                                 .never_diff = true,
                                 .side = options->guess->side,
                                 .accept = accept_line,
                                 .comment = accept_comment,
                                 .context = sum};
    if (!lines_read(&reader, in))
        return false;
    folded_end_input(options->guess, &reader);

    metric_table_warn_of_others(&sum->kinds, in->name, in->diag);
    if (sum->weightless && !sum->weighed)
        return refuse_weightless_events(in, options->tool);
    return damage_report(&reader.damage, EVENTS_CURE_TEXT) && imply_header(sum, in);
}

bool event_sum_finish(struct event_sum *sum, const char *input_name, struct diag *diag) {
    struct sample_log *log = sum->options.log;
    if (log && (!sample_log_flush(log) || !name_log(sum)))
        return false;
    return metric_table_check_wanted(&sum->kinds, input_name, diag);
}
