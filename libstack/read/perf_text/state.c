#include "read/perf_text/state.h"

#include "read/perf_text/message.h"

// Once a layout has these fields, every header has them.
enum { IDENTITY = HAS_TIME | HAS_TID };

void text_state_init(struct text_state *s, struct input *in, struct collector *collector) {
    *s = (struct text_state){.in = in, .collector = collector, .damage.in = in};
    s->drops_inlined = !collector_needs_inlines(collector, true);
    s->needs_places = collector_needs_places(collector);
    s->adds_inlined = collector_needs_inlines(collector, false);
    s->looks_up = s->adds_inlined || s->needs_places || collector_reading(collector)->context;
    text_frames_init(&s->distinct, collector);
    text_lookup_init(&s->lookup, collector);
}

bool text_copy_parts(struct buf *copy, struct str *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        buf_add(copy, *parts[i]);
    struct str rest = buf_str(copy);
    for (size_t i = 0; i < count; i++) {
        *parts[i] = str_upto(rest, parts[i]->len);
        rest = str_from(rest, parts[i]->len);
    }
    return !copy->failed;
}

void text_state_free(struct text_state *s) {
    text_frames_free(&s->distinct);
    text_lookup_free(&s->lookup);
    vec_free(&s->frames);
    buf_free(&s->header_text);
    buf_free(&s->field_lines);
    buf_free(&s->fields);
}

bool text_lacks_last_object(const struct text_state *s) {
    return s->seen_object && s->frames.len && !s->sample.last_whole;
}

bool text_has_known_event(const struct text_state *s) {
    return collector_knows_metric(s->collector, s->sample.header.event.name);
}

bool text_resumes_sample(const struct text_sample *sample) {
    if (!sample->open || !sample->ended)
        return false;
    return sample->has_header || sample->interrupted;
}

// Returns the fields that the next header should have.
static unsigned expected_fields(const struct text_state *s) {
    const struct text_sample *sample = &s->sample;
    if (sample->open && sample->has_header && !sample->fault)
        return sample->header.event.has;
    return s->layout;
}

// Tells whether a doubtful header stands amid a call chain, where it is unlikely to be one.
static bool breaks_into_chain(const struct text_state *s, const struct event *event) {
    if (!text_sample_is_growing(&s->sample) || !s->sample.has_chain)
        return false;
    bool layout_has_no_headers = s->seen_sample && !s->seen_header;
    return layout_has_no_headers || event->comm.len > LONGEST_COMM;
}

// Tells whether a header has just the columns of the one before.
static bool keeps_layout(const struct text_state *s, const struct sample_header *header) {
    const struct event *event = &header->event;
    if (event->comm.len > LONGEST_COMM || header->payload.len)
        return false;
    bool has_name = event->name.len > 0;
    return event->has == expected_fields(s) && has_name == s->had_name;
}

bool text_is_stray(const struct text_state *s, const struct sample_header *header,
                   struct str text) {
    const struct event *event = &header->event;
    if ((event->has & HAS_TIME) && event->name.len)
        return false;
    if (!sample_header_is_sure(header)) {
        unsigned missing = expected_fields(s) & ~event->has;
        if ((missing & IDENTITY) || breaks_into_chain(s, event))
            return true;
    }
    if (keeps_layout(s, header))
        return false;
    text = str_trim_end(text);
    return perf_message_start(text) < text.len;
}

bool text_last_line_is_whole(const struct text_state *s, bool stray_is_message) {
    if (s->frames.len)
        return s->seen_object ? s->sample.last_whole : stray_is_message;
    const struct sample_header *header = &s->sample.header;
    if (header->payload.len)
        return false;
    if (text_has_known_event(s))
        return header->event.has == s->layout;
    struct str name = header->event.name;
    bool ends_in_title = str_ends(name, "Warning") || str_ends(name, "Error");
    return stray_is_message && name.len && !ends_in_title;
}

bool text_header_stops_short(const struct text_state *s) {
    const struct text_sample *sample = &s->sample;
    if (!text_sample_is_growing(sample) || s->frames.len)
        return false;
    return s->had_name && !sample->header.event.name.len;
}

bool text_is_remnant(const struct text_state *s, const struct sample_header *header) {
    if (s->line_torn)
        return true;
    unsigned missing = s->layout & ~header->event.has;
    if (!(missing & (IDENTITY | HAS_COMM)))
        return false;
    return s->after_stray || text_header_stops_short(s);
}

bool text_continues_frame(const struct text_state *s, struct str text) {
    if (!text_sample_is_growing(&s->sample) || !s->sample.has_header)
        return false;
    // A frame starts with a tab, and then padding or a kernel address.
    return str_starts(text, "\t  ") || str_starts(text, "\tffff");
}
