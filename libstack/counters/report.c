#include "counters/report.h"

#include "base/csv.h"
#include "base/time_units.h"
#include "counters/samples.h"
#include "counters/summary.h"

struct state {
    struct sampler sampler;
    struct output *out;
    struct summary *summary; // NULL for CSV
    struct buf name;         // of the current sample
    struct buf value;        // of the current sample, as a JSON number
    struct buf scratch;
    uint64_t samples; // how many there have been
};

static void add_cell(struct buf *out, struct str text, char end) {
    if (json_is_number(text))
        buf_add(out, text);
    else
        csv_text(out, text);
    buf_char(out, end);
}

static bool add_to_summary(struct state *s, const struct trace_event *event) {
    int64_t ns = 0;
    json_scaled(event->time, US_TO_NS, &ns);
    struct str pid = json_text(event->pid, &s->scratch);
    double value = strtod(buf_cstr(&s->value), NULL);
    return summary_add(s->summary, buf_str(&s->name), pid, ns, value);
}

static bool add_csv_row(struct state *s, const struct trace_event *event) {
    struct buf *out = &s->out->buf;
    if (s->samples == 1)
        buf_text(out, "ts,pid,tid,name,value\n");
    add_cell(out, json_text(event->time, &s->scratch), ',');
    add_cell(out, json_text(event->pid, &s->scratch), ',');
    add_cell(out, json_text(event->tid, &s->scratch), ',');
    add_cell(out, buf_str(&s->name), ',');
    add_cell(out, buf_str(&s->value), '\n');
    if (s->scratch.failed)
        return false;
    return output_spill(s->out);
}

// Adds the sample in s->name and s->value.
static bool add_sample(struct state *s, const struct trace_event *event) {
    if (s->name.failed || s->value.failed)
        return false;
    s->samples++;
    if (s->summary)
        return add_to_summary(s, event);
    return add_csv_row(s, event);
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

// Names a series as Perfetto names its track.
static void name_series(struct state *s, const struct trace_event *event, struct str key) {
    buf_set(&s->name, json_text(event->name, &s->scratch));
    key = json_unescape(key, &s->scratch);
    bool names_itself = str_eq(key, buf_str(&s->name));
    struct str id = bare_id(event->id);
    if (id.len)
        buf_printf(&s->name, " id: %.*s", STR_ARG(id));
    if (!names_itself)
        buf_printf(&s->name, " %.*s", STR_ARG(key));
}

// Each arg of a counter event is a series.
static bool add_counter_event(struct state *s, const struct trace_event *event) {
    struct json args = json_inside(event->args, '{');
    struct str key;
    struct str value;
    while (json_member(&args, &key, &value)) {
        name_series(s, event, key);
        s->value.len = 0;
        if (!counter_value(&s->value, value))
            sampler_note_unusable(&s->sampler, event);
        else if (!add_sample(s, event))
            return false;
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
    if (event->phase == 'C')
        return add_counter_event(s, event);
    return true;
}

static bool read_samples(struct state *s, struct input *in) {
    static const struct trace_visitor visitor = {.event = visit_event};
    struct trace_summary walked;
    if (!trace_walk(in, &visitor, s, &walked))
        return false;
    if (!sampler_finish(&s->sampler, &walked))
        return false;
    if (!s->samples)
        return diag_fail(
            in->diag, "%s: there are no counters, and no args that start with %.*s; see --prefix",
            in->name, STR_ARG(s->sampler.prefix));
    return true;
}

bool counters_report(struct input *in, struct output *out, const char *prefix,
                     enum report_kind kind) {
    struct summary summary = {0};
    struct state s = {.out = out};
    if (kind != REPORT_CSV)
        s.summary = &summary;
    sampler_init(&s.sampler, in, prefix);
    bool ok = read_samples(&s, in);
    if (ok && s.summary)
        summary_format(&summary, kind == REPORT_SUMMARY_WITH_SPARKLINES, &out->buf);
    sampler_free(&s.sampler);
    summary_free(&summary);
    buf_free(&s.name);
    buf_free(&s.value);
    buf_free(&s.scratch);
    return ok;
}
