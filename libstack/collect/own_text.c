// Collects folded, diff and event text. Its frames are names already, so they go straight into the
// profile's table.
#include "collect/state.h"
#include "model/event_parse.h"
#include "model/location.h"

struct own_text {
    struct collector *collector;
    struct event_parser parser;
    struct location_parser locations;
    uint64_t pairs; // lines that were taken as samples, and have two numbers
};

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
    struct metric_spec metric = {.name = event.name, .is_sampled = line->is_event};
    if (needs_place)
        return samples_add_placed(c, collector_metric(c, &metric), &event, &place);
    return samples_add_named(c, collector_metric(c, &metric), &event);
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

    bool has_only_pairs = text.pairs && text.pairs == reader.damage.good;
    if (has_only_pairs && !reader.declared_folded && !reader.never_diff)
        return diag_fail(
            in->diag, "%s: " NO_SAMPLES_IN_DIFF ", or give --no-diff if its names end in numbers",
            in->name);
    return damage_report(&reader.damage,
                         "this is neither folded text nor events; name its format with --format");
}
