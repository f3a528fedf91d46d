// A collector's life, and its answers to readers' questions.
#include "collect/state.h"

struct collector *collector_new(const struct read_options *options, struct profile *profile,
                                struct output *events, struct diag *diag) {
    if (!profile_header_set_unit(&profile->header, str_of(options->unit), "--unit", diag))
        return NULL;
    profile->header.unit_is_option = str_of(options->unit).len > 0;
    struct collector *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    c->options = options;
    c->diag = diag;
    c->profile = profile;
    c->events = events;
    c->diff.mode = options->diff;
    c->frames.are_kept = collector_needs_lines(c) || options->style.level != LEVEL_FUNCTION;
    metric_table_init(&c->metrics, options->metric, events != NULL);
    return c;
}

void collector_free(struct collector *c) {
    if (!c)
        return;
    metric_table_free(&c->metrics);
    frames_free(&c->frames);
    event_writer_free(&c->writer);
    buf_free(&c->fields);
    buf_free(&c->located_fields);
    free(c);
}

void collector_start_input(struct collector *c, const char *name) {
    c->input_name = name;
    metric_table_start_input(&c->metrics);
    c->timeless = 0;
    c->input_has_roots = false;
    c->input_has_code = false;
    c->input_has_level = false;
    c->input_has_lines = false;
    c->window = c->options->window;
}

uint32_t collector_metric(struct collector *c, const struct metric_spec *spec) {
    return metric_table_declare(&c->metrics, spec);
}

bool collector_knows_metric(const struct collector *c, struct str name) {
    return intern_find(&c->metrics.names, name) != NO_ID;
}

bool collector_uses(struct collector *c, uint32_t metric) {
    return metric_table_takes(&c->metrics, metric) || c->options->list;
}

bool collector_needs_stack(struct collector *c, uint32_t metric) {
    return metric_table_takes(&c->metrics, metric) && !c->options->list;
}

bool collector_needs_fields(const struct collector *c) {
    return c->events != NULL;
}

bool collector_needs_lines(const struct collector *c) {
    return c->options->style.srcline || collector_needs_places(c);
}

bool collector_needs_places(const struct collector *c) {
    return c->options->style.level == LEVEL_FILE || collector_needs_offsets(c);
}

bool collector_needs_offsets(const struct collector *c) {
    return c->options->sink.take || c->options->locations;
}

bool collector_needs_addresses(const struct collector *c) {
    return c->options->style.addrs;
}

bool collector_needs_inlines(const struct collector *c, bool by_default) {
    if (c->options->style.level == LEVEL_OBJECT)
        return false;
    if (c->options->inlining == INLINE_DEFAULT)
        return by_default;
    return c->options->inlining == INLINE_YES;
}

enum grain collector_grain(const struct collector *c) {
    if (c->events || c->options->count || c->options->list)
        return GRAIN_SPANS;
    if (c->profile->unmerged || window_is_given(&c->window))
        return GRAIN_STRETCHES;
    return GRAIN_SUMS;
}

void collector_clip(struct collector *c, int64_t *from, int64_t *to) {
    window_clip(&c->window, from, to);
    if (*to <= *from)
        c->outside_window++;
}

bool collector_takes_all_weight(const struct collector *c) {
    return !c->options->count && !c->options->list && !window_is_given(&c->window);
}

const struct reading_options *collector_reading(const struct collector *c) {
    return &c->options->reading;
}

struct diag *collector_diag(const struct collector *c) {
    return c->diag;
}

const char *collector_input_name(const struct collector *c) {
    return c->input_name;
}

void collector_set_first_time(struct collector *c, int64_t time) {
    window_set_origin(&c->window, time);
}

void collector_explain_empty(struct collector *c, const char *reason) {
    c->why_empty = reason;
}

void collector_keep_order(struct collector *c) {
    if (!c->taken)
        c->profile->unmerged = true;
}

void collector_note_merged(struct collector *c, const char *format_name) {
    if (c->options->count)
        diag_warn(c->diag,
                  "%s: %s merges equal samples, so --count counts too few; --list shows its own "
                  "counts",
                  c->input_name, format_name);
}

bool collector_pause(struct collector *c) {
    return !c->events || output_flush(c->events);
}

bool collector_pause_if_idle(struct collector *c, const struct input *in) {
    bool may_wait = !input_buffered(in).len && !in->ended && !in->is_directory;
    return !may_wait || collector_pause(c);
}
