#include "reshape/stream.h"

#include "model/event.h"
#include "model/event_detect.h"
#include "model/foreign.h"
#include "model/lines.h"
#include "model/metric.h"

// A sleep is a sample with a stack, and then a switch-out and a switch-in without one. If the
// sample is dropped the other two must go, or stackweight would charge their time to "[unknown]".
struct dropped_sleep {
    bool is_out; // the switch-out has been dropped, and the switch-in is still to come
};

// What the stream needs to know of an event's fields.
struct key_fields {
    struct str event; // as it was written; this and the tid tie the records of a sleep together
    struct str tid;
    bool has_weight;
};

void event_stream_init(struct event_stream *stream, struct profile *profile, struct output *out,
                       stack_edit_fn *edit, void *context) {
    *stream =
        (struct event_stream){.profile = profile, .out = out, .edit = edit, .context = context};
}

void event_stream_free(struct event_stream *stream) {
    vec_free(&stream->frames);
    map_free(&stream->dropped_sleeps);
}

// Returns false if the fields are damaged.
static bool find_key_fields(struct str fields, struct key_fields *found) {
    for (;;) {
        struct field field;
        enum field_status status = field_next(&fields, &field);
        if (status != FIELD_FOUND)
            return status == FIELD_END;
        if (str_is(field.key, "event"))
            found->event = field.value;
        else if (str_is(field.key, "tid"))
            found->tid = field.value;
        else if (str_is(field.key, "weight"))
            found->has_weight = true;
    }
}

// Remembers the fate of a sample that was taken as its thread left the CPU.
static bool follow_sample(struct event_stream *stream, struct key_fields fields, bool is_kept) {
    if (is_kept && !stream->dropped_sleeps.count)
        return true;
    struct str base = metric_base(fields.event);
    bool is_from_scheduler = str_is(base, "sched:sched_switch");
    bool starts_sleep = is_from_scheduler || str_is(base, "context-switches") || str_is(base, "cs");
    if (!starts_sleep || !fields.tid.len)
        return true;

    struct dropped_sleep *earlier = map_find(&stream->dropped_sleeps, fields.tid);
    if (earlier)
        map_remove(&stream->dropped_sleeps, earlier);
    if (is_kept)
        return true;
    if (is_from_scheduler)
        stream->dropped_sched_switches = true;
    return map_push(&stream->dropped_sleeps, fields.tid, sizeof(struct dropped_sleep)) != NULL;
}

// Returns whether a record without a stack belongs to a sleep that was dropped.
static bool follow_record(struct event_stream *stream, struct key_fields fields) {
    bool goes_out = str_is(fields.event, "switch-out");
    if (!goes_out && !str_is(fields.event, "switch-in"))
        return false;
    stream->has_switch_records = true;
    struct dropped_sleep *sleep = map_find(&stream->dropped_sleeps, fields.tid);
    if (!sleep)
        return false;
    if (goes_out && !sleep->is_out) {
        sleep->is_out = true;
        return true;
    }
    // Any other order means that records were lost, which stackweight should get to see.
    bool ends_sleep = !goes_out && sleep->is_out;
    map_remove(&stream->dropped_sleeps, sleep);
    return ends_sleep;
}

static bool write_event(struct event_stream *stream, const struct stack_line *line) {
    struct buf *text = &stream->out->buf;
    stack_format(text, &stream->profile->names, stack_of(&stream->frames));
    buf_char(text, '\t');
    if (line->is_event) {
        buf_add(text, line->fields);
    } else {
        buf_text(text, "weight=");
        weight_format(text, line->weight);
    }
    buf_char(text, '\n');
    return output_spill(stream->out);
}

static bool load_frames(struct event_stream *stream, const struct stack_line *line) {
    stream->frames.len = 0;
    if (line->stack.depth)
        return ids_append(&stream->frames, line->stack.frames, line->stack.depth);
    // A folded line has a weight to keep, even if it has no frames.
    if (!line->is_event)
        return name_push(&stream->profile->names, &stream->frames, STR(NO_STACK_NAME));
    return true;
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    struct event_stream *stream = reader->context;
    struct key_fields fields = {0};
    if (!find_key_fields(line->fields, &fields))
        return damage_note(&reader->damage, line->number, FIELD_DAMAGED_TEXT);
    reader->damage.good++;
    if (!load_frames(stream, line))
        return false;
    if (!stream->frames.len) {
        bool is_dropped = follow_record(stream, fields);
        if (is_dropped)
            return true;
        return write_event(stream, line);
    }

    bool is_first_stack = stream->kept + stream->dropped == 0;
    if (is_first_stack && line->is_event && !fields.has_weight)
        return refuse_weightless_events(reader->damage.in, stream->tool);

    bool keep = true;
    if (!stream->edit(stream->context, &stream->frames, &keep))
        return false;
    if (!follow_sample(stream, fields, keep))
        return false;
    if (!keep) {
        stream->dropped++;
        return true;
    }
    stream->kept++;
    return write_event(stream, line);
}

static bool copy_comment(struct line_reader *reader, struct str text) {
    struct event_stream *stream = reader->context;
    buf_char(&stream->out->buf, '#');
    if (text.len)
        buf_char(&stream->out->buf, ' ');
    buf_add(&stream->out->buf, text);
    buf_char(&stream->out->buf, '\n');
    return output_spill(stream->out);
}

static bool flush_output(struct line_reader *reader) {
    struct event_stream *stream = reader->context;
    return output_flush(stream->out);
}

bool event_stream_copy(struct event_stream *stream, struct input *in, int threads,
                       const char *tool) {
    stream->tool = tool;
    struct line_reader reader = {.profile = stream->profile,
                                 .threads = threads,
                                 .never_diff = true,
                                 .accept = accept_line,
                                 .comment = copy_comment,
                                 .pause = flush_output,
                                 .context = stream};
    return refuse_foreign(in, tool) && lines_read(&reader, in) &&
           damage_report(&reader.damage, EVENTS_CURE_TEXT);
}

bool event_stream_finish(const struct event_stream *stream, struct diag *diag) {
    if (stream->dropped && !stream->kept)
        return diag_fail(diag, NO_STACKS_LEFT_TEXT);
    if (stream->dropped_sched_switches && !stream->has_switch_records)
        diag_warn(diag,
                  "the dropped sched:sched_switch events also tell when other threads woke; "
                  "for time off the CPU, run stackweight --off-cpu first and filter after it");
    return true;
}
