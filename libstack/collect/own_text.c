// Collects folded, diff and event text. Its frames are names already, so they go straight into the
// profile's table.
#include "collect/state.h"
#include "model/event_parse.h"
#include "model/location.h"

struct own_text {
    struct collector *collector;
    struct event_parser parser;
    struct location_parser locations;
    uint64_t pairs;    // lines that were taken as samples, and have two numbers
    uint64_t crossing; // events whose duration lies across an end of --time
};

// The event must have been added, so that the window has its origin.
static bool crosses_window(struct collector *c, uint32_t metric, const struct event *event) {
    if (!window_is_given(&c->window) || c->options->count || !collector_needs_stack(c, metric))
        return false;
    int64_t duration;
    if (!event_find_integer(event, "duration", &duration) || duration <= 0)
        return false;
    int64_t whole_end = (int64_t)MIN((weight_t)event->time + duration, INT64_MAX);
    int64_t start = event->time;
    int64_t end = whole_end;
    window_clip(&c->window, &start, &end);
    bool is_clipped = start != event->time || end != whole_end;
    return is_clipped && (start < end || window_holds(&c->window, event->time));
}

static void warn_of_crossing(const struct own_text *text, const struct input *in) {
    if (text->crossing)
        diag_warn(in->diag,
                  "%s: --time goes by an event's start, so it has not clipped the %" PRIu64
                  " whose duration lies across one of its ends; for that, use `stackweight --time`",
                  in->name, text->crossing);
}

static bool accept_as_sample(struct line_reader *reader, const struct stack_line *line) {
    struct own_text *text = reader->context;
    struct collector *c = text->collector;
    struct event event;
    const char *fault;
    if (!event_parse(&text->parser, line, &event, &fault))
        return false;
    bool needs_place = c->options->sink.take != NULL;
    struct frame place = {0};
    if (!fault && needs_place && !location_parse(&text->locations, event.fields, &place, &fault))
        return false;
    if (fault)
        return damage_note(&reader->damage, line->number, fault);
    reader->damage.good++;
    if (line->has_before)
        text->pairs++;

    if (!event.stack.depth && !(event.has & HAS_WEIGHT))
        return collector_add_side(c, &event);
    struct metric_spec spec = {.name = event.name, .is_sampled = line->is_event};
    uint32_t metric = collector_metric(c, &spec);
    bool ok = needs_place ? samples_add_placed(c, metric, &event, &place)
                          : samples_add_named(c, metric, &event);
    if (ok && crosses_window(c, metric, &event))
        text->crossing++;
    return ok;
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    const struct own_text *text = reader->context;
    struct collector *c = text->collector;
    if (line->is_event || c->options->list || samples_are_needed(c))
        return accept_as_sample(reader, line);
    c->taken++;
    return folded_accept(&c->diff, reader, line);
}

static bool pause_output(struct line_reader *reader) {
    const struct own_text *text = reader->context;
    return collector_pause(text->collector);
}

bool collector_read_own_text(struct collector *c, struct input *in) {
    if (c->options->style.level != LEVEL_FUNCTION && !c->options->list)
        return frames_refuse_level(c);
    struct own_text text = {.collector = c};
    struct line_reader reader = {.profile = c->profile,
                                 .threads = c->options->reading.threads,
                                 .ignores_unit = c->options->count,
                                 .never_diff = c->options->diff == DIFF_NO,
                                 .accept = accept_line,
                                 .pause = pause_output,
                                 .context = &text};
    bool ok = lines_read(&reader, in);
    event_parser_free(&text.parser);
    location_parser_free(&text.locations);
    if (!ok)
        return false;
    folded_end_input(&c->diff, &reader);
    warn_of_crossing(&text, in);

    bool has_only_pairs = text.pairs && text.pairs == reader.damage.good;
    if (has_only_pairs && !reader.declared_folded && !reader.never_diff)
        return diag_fail(
            in->diag, "%s: " NO_SAMPLES_IN_DIFF ", or give --no-diff if its names end in numbers",
            in->name);
    return damage_report(&reader.damage,
                         "this is neither folded text nor events; name its format with --format");
}
