#include "read/perf_text/state.h"

#include "read/perf_text/message.h"

enum { IDENTITY = HAS_TIME | HAS_TID };

bool text_lacks_last_object(const struct text_state *s) {
    return s->seen_object && s->frames.len && !s->sample.last_whole;
}

bool text_has_known_event(const struct text_state *s) {
    return collector_knows_metric(s->collector, s->sample.header.event.name);
}

bool text_resumes_sample(const struct text_sample *sample) {
    return sample->open && sample->ended && (sample->has_header || sample->interrupted);
}

bool text_is_stray(const struct text_state *s, const struct sample_header *header,
                   struct str text) {
    const struct text_sample *sample = &s->sample;
    const struct event *event = &header->event;
    if (event->has & HAS_TIME && event->name.len)
        return false;
    bool follows_header = sample->open && sample->has_header && !sample->fault;
    unsigned expected = follows_header ? sample->header.event.has : s->layout;
    bool too_long = event->comm.len > LONGEST_COMM;
    if (!sample_header_is_sure(header)) {
        if (expected & IDENTITY & ~event->has)
            return true;
        bool amid_chain = sample->open && sample->has_chain && !sample->ended;
        if (amid_chain && (too_long || (s->seen_sample && !s->seen_header)))
            return true;
    }
    bool as_before = event->has == expected && (event->name.len > 0) == s->had_name;
    if (as_before && !too_long && !header->payload.len)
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
    if (!sample->open || sample->ended || s->frames.len)
        return false;
    return s->had_name && !sample->header.event.name.len;
}

bool text_is_remnant(const struct text_state *s, const struct sample_header *header) {
    bool lacks_fields = s->layout & (IDENTITY | HAS_COMM) & ~header->event.has;
    return s->line_torn || (lacks_fields && (s->after_stray || text_header_stops_short(s)));
}

bool text_continues_frame(const struct text_state *s, struct str text) {
    const struct text_sample *sample = &s->sample;
    if (!sample->open || sample->ended || !sample->has_header || !str_eat(&text, "\t"))
        return false;
    return str_starts(text, "  ") || str_starts(text, "ffff");
}
