#include "counters/report.h"

#include "base/csv.h"
#include "counters/samples.h"
#include "counters/summary.h"

struct state {
    struct sampler sampler;
    struct output *out;
    struct summary *summary; // NULL for CSV
    struct buf name, value, scratch;
    uint64_t samples;
};

static void add_cell(struct buf *out, struct str text, char end) {
    if (json_is_number(text))
        buf_add(out, text);
    else
        csv_text(out, text);
    buf_char(out, end);
}

// The sample in s->name and s->value.
static bool add_sample(struct state *s, const struct trace_event *event) {
    if (s->name.failed || s->value.failed)
        return false;
    if (s->summary) {
        int64_t ns = 0;
        json_scaled(event->time, 3, &ns);
        s->samples++;
        return summary_add(s->summary, buf_str(&s->name), json_text(event->pid, &s->scratch), ns,
                           strtod(buf_cstr(&s->value), NULL));
    }
    struct buf *out = &s->out->buf;
    if (!s->samples++)
        buf_text(out, "ts,pid,tid,name,value\n");
    add_cell(out, json_text(event->time, &s->scratch), ',');
    add_cell(out, json_text(event->pid, &s->scratch), ',');
    add_cell(out, json_text(event->tid, &s->scratch), ',');
    add_cell(out, buf_str(&s->name), ',');
    add_cell(out, buf_str(&s->value), '\n');
    return !s->scratch.failed && output_spill(s->out);
}

// The text of an "id", or of the one member of an "id2".
static struct str bare_id(struct str id) {
    struct json members = json_inside(id, '{');
    struct str key;
    if (str_starts(id, "{") && !json_member(&members, &key, &id))
        return STR("");
    if (str_eat(&id, "\""))
        str_chop(&id, "\"");
    return id;
}

// Each arg of a counter event is a series, named as Perfetto names its track.
static bool add_counter_event(struct state *s, const struct trace_event *event) {
    struct json args = json_inside(event->args, '{');
    for (struct str key, value; json_member(&args, &key, &value);) {
        buf_set(&s->name, json_text(event->name, &s->scratch));
        key = json_unescape(key, &s->scratch);
        bool names_itself = str_eq(key, buf_str(&s->name));
        struct str id = bare_id(event->id);
        if (id.len)
            buf_printf(&s->name, " id: %.*s", STR_ARG(id));
        if (!names_itself)
            buf_printf(&s->name, " %.*s", STR_ARG(key));
        s->value.len = 0;
        if (counter_value(&s->value, value)) {
            if (!add_sample(s, event))
                return false;
        } else if (!s->sampler.unusable++) {
            s->sampler.first_unusable_line = event->line;
        }
    }
    return true;
}

static bool visit_event(void *context, const struct trace_event *event) {
    struct state *s = context;
    if (sampler_is_repeat(&s->sampler, event))
        return true;
    if (!sampler_take(&s->sampler, event))
        return false;
    vec_each (sample, &s->sampler.samples) {
        buf_set(&s->name, json_unescape(sample->name, &s->scratch));
        buf_set(&s->value, sample->value);
        if (!add_sample(s, event))
            return false;
    }
    return event->phase != 'C' || add_counter_event(s, event);
}

bool counters_report(struct input *in, struct output *out, const char *prefix,
                     enum report_kind kind) {
    static const struct trace_visitor visitor = {.event = visit_event};
    struct summary summary = {0};
    struct state s = {
        .sampler = {.prefix = str_of(prefix), .diag = in->diag, .input_name = in->name},
        .out = out,
        .summary = kind == REPORT_CSV ? NULL : &summary};
    struct trace_summary walked;
    bool ok = trace_walk(in, &visitor, &s, &walked) && sampler_finish(&s.sampler, &walked) &&
              (s.samples ||
               diag_fail(in->diag,
                         "%s: there are no counters, and no args that start with %s; see --prefix",
                         in->name, prefix));
    if (ok && s.summary)
        summary_format(&summary, kind == REPORT_SUMMARY_WITH_SPARKLINES, &out->buf);
    sampler_free(&s.sampler);
    summary_free(&summary);
    buf_free(&s.name);
    buf_free(&s.value);
    buf_free(&s.scratch);
    return ok;
}
