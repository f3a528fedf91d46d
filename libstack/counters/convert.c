#include "counters/convert.h"

#include "counters/samples.h"

struct state {
    struct sampler sampler;
    struct conversion *conversion;
    struct output *out;
};

// Writes what stays of the event: all, its other args, or nothing. Returns whether anything does.
static bool write_original(struct state *s, const struct trace_event *event) {
    struct buf *out = &s->out->buf;
    if (s->conversion->keep) {
        buf_add(out, event->raw);
        return true;
    }
    s->conversion->changed = true;
    if (!s->sampler.other_args.len)
        return false;
    buf_add(out, str_span(event->raw.ptr, event->args.ptr + 1));
    buf_add(out, buf_str(&s->sampler.other_args));
    buf_add(out, str_span(str_end(event->args) - 1, str_end(event->raw)));
    return true;
}

static bool copy_event(void *context, const struct trace_event *event) {
    struct state *s = context;
    if (sampler_is_repeat(&s->sampler, event)) {
        s->conversion->added--;
        return true;
    }
    if (!sampler_take(&s->sampler, event))
        return false;
    if (!s->sampler.samples.len)
        return output_write(s->out, str_span(event->lead.ptr, str_end(event->raw)));
    struct str indent = event->lead;
    indent = str_take_back(&indent, is_blank);
    buf_add(&s->out->buf, event->lead);
    bool needs_comma = write_original(s, event);
    struct str rest = buf_str(&s->sampler.counter_events);
    while (rest.len) {
        if (needs_comma) {
            buf_char(&s->out->buf, ',');
            buf_add(&s->out->buf, indent);
        }
        buf_add(&s->out->buf, str_split(&rest, '\0'));
        needs_comma = true;
    }
    s->conversion->added += s->sampler.samples.len;
    return output_spill(s->out);
}

static bool copy_text(void *context, struct str text) {
    const struct state *s = context;
    return output_write(s->out, text);
}

bool counters_convert(struct input *in, struct output *out, struct conversion *conversion) {
    static const struct trace_visitor visitor = {.event = copy_event, .text = copy_text};
    struct state s = {.conversion = conversion, .out = out};
    sampler_init(&s.sampler, in, conversion->prefix);
    struct trace_summary summary = {0};
    conversion->added = 0;
    conversion->changed = false;
    bool ok = trace_walk(in, &visitor, &s, &summary) && sampler_finish(&s.sampler, &summary);
    if (summary.repaired || conversion->added)
        conversion->changed = true;
    sampler_free(&s.sampler);
    return ok;
}
