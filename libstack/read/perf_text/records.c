#include "read/perf_text/records.h"

#include "read/perf_payload.h"
#include "read/perf_text/deliver.h"
#include "read/perf_text/message.h"
#include "read/perf_text/sample.h"

enum { PREFETCH_DISTANCE = 3, PREFETCHED_FRAMES = 6 }; // a sample is three records

static bool add_frames(struct text_state *s, const struct perf_chunk *chunk,
                       const struct text_record *record) {
    return text_add_frames(s, chunk->frames.at + record->index, record->count);
}

// Begins a sample without a header, unless one is under way.
static bool ensure_sample(struct text_state *s, uint64_t line) {
    if (text_sample_is_growing(&s->sample))
        return true;
    return text_start_sample(s, NULL, line);
}

// A header or a frame shows that the stray text is over.
static void end_stray_text(struct text_state *s) {
    s->after_stray = false;
    s->line_torn = false;
}

static bool accept_side_record(struct text_state *s, const struct sample_header *header) {
    end_stray_text(s);
    if (!text_finish_sample(s))
        return false;
    s->damage.good++;
    struct str payload = header->payload;
    if (str_starts(header->event.name, "PERF_RECORD_LOST")) {
        uint64_t lost;
        if (str_to_u64(str_word_back(&payload), &lost))
            s->health.lost += lost;
        return true;
    }
    if (!str_starts(header->event.name, "PERF_RECORD_SWITCH"))
        return true;
    s->health.switches++;
    return text_deliver_switch(s, header);
}

// A message may bring blank lines of its own, so a doubtful sample waits for the next header.
static bool accept_blank(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    sample->ended = true;
    bool lacks_chain = !sample->has_chain && (s->had_chain || !s->frames.len);
    bool is_doubtful = sample->interrupted || lacks_chain || text_lacks_last_object(s);
    if (!sample->has_header || is_doubtful)
        return true;
    return text_finish_sample(s);
}

static bool accept_chain(struct text_state *s, const struct perf_chunk *chunk,
                         const struct text_record *record, uint64_t line) {
    struct text_sample *sample = &s->sample;
    if (text_resumes_sample(sample)) {
        text_spoil(sample, TORN_TEXT);
        sample->ended = false;
    }
    if (!ensure_sample(s, line))
        return false;
    end_stray_text(s);
    if (!sample->has_chain) {
        if (sample->interrupted && s->frames.len)
            text_spoil(sample, TORN_TEXT); // These frames are some other sample's.
        // What looked like a frame in the header was the column of -F addr.
        s->frames.len = 0;
        memset(sample->classes, 0, sizeof sample->classes);
    }
    sample->has_chain = true;
    return add_frames(s, chunk, record);
}

// -F phys_addr prints a bare number in place of the blank line.
static bool is_physical_address(struct str text) {
    return str_starts(text, " ") && str_all(str_trim(text), is_hex);
}

static bool accept_loose_frame(struct text_state *s, const struct perf_chunk *chunk,
                               const struct text_record *record, uint64_t line) {
    struct text_sample *sample = &s->sample;
    if (text_resumes_sample(sample))
        return accept_chain(s, chunk, record, line);
    bool takes_chain = sample->has_header || sample->has_chain;
    if (!text_sample_is_growing(sample) || !takes_chain) {
        if (!text_start_sample(s, NULL, line))
            return false;
        return add_frames(s, chunk, record);
    }
    if (sample->has_chain && is_physical_address(record->text)) {
        sample->ended = true;
        return true;
    }
    struct str payload = sample->header.payload;
    if (!sample->has_chain && perf_message_start(payload) < payload.len)
        text_spoil(sample, TORN_TEXT);
    // The rest of a torn frame may start with hex digits, but is not indented.
    if (text_lacks_last_object(s) && !is_blank(record->text.ptr[0]))
        text_spoil(sample, TORN_TEXT);
    return accept_chain(s, chunk, record, line);
}

// Tells whether a message that starts at this index has cut off a line of perf's output.
static bool message_tears_line(const struct text_state *s, struct str text, size_t start) {
    if (s->after_stray || start == 0 || start == text.len)
        return false;
    // addr2line may call itself by its path, and perf's own function for it has a prefix.
    return !str_starts(text, "/") && !str_starts(text, "cmd__");
}

// Tells whether more lines of the sample may follow a stray one.
static bool can_be_interrupted(const struct text_sample *sample) {
    if (!sample->open)
        return false;
    if (sample->has_header)
        return true;
    return sample->has_chain && !sample->ended;
}

// A message between two lines does not spoil the sample that it lands in. One in mid-line does.
static bool accept_stray(struct text_state *s, const struct sample_header *header, struct str text,
                         uint64_t line) {
    struct text_sample *sample = &s->sample;
    text = str_trim(text);
    size_t start = perf_message_start(text);
    bool is_message = start < text.len;
    bool tears_line = message_tears_line(s, text, start);
    if (tears_line)
        s->line_torn = true;
    s->after_stray = true;
    if (!can_be_interrupted(sample)) {
        if (!text_start_sample(s, header, line))
            return false;
        sample->fault = STRAY_TEXT;
        return true;
    }
    bool amid_chain = sample->has_chain && !sample->ended;
    if (amid_chain && tears_line)
        text_spoil(sample, TORN_TEXT);
    if (!sample->interrupted && !text_last_line_is_whole(s, is_message))
        text_spoil(sample, TORN_TEXT);
    sample->interrupted = true;
    return damage_note(&s->damage, line, STRAY_TEXT);
}

// Columns may follow the frame on a header's line, and so may a message.
static bool accept_frame_in_header(struct text_state *s, const struct perf_chunk *chunk,
                                   const struct text_record *record, uint64_t line) {
    if (!add_frames(s, chunk, record))
        return false;
    struct str text = str_trim_end(record->text);
    if (!s->sample.last_whole || str_last(text) == ')')
        return true;
    struct str trailer = str_from(text, str_find_last(text, ")"));
    if (perf_message_start(trailer) == trailer.len)
        return true;
    return damage_note(&s->damage, line, STRAY_TEXT);
}

static bool accept_header(struct text_state *s, const struct perf_chunk *chunk,
                          const struct text_record *record, uint64_t line) {
    const struct sample_header *header = &chunk->headers.at[record->header];
    if (header->is_side)
        return accept_side_record(s, header);
    if (text_is_stray(s, header, record->text))
        return accept_stray(s, header, record->text, line);
    bool torn = text_is_remnant(s, header);
    if (torn && text_header_stops_short(s))
        text_spoil(&s->sample, TORN_TEXT);
    end_stray_text(s);
    bool expects_chain = s->had_chain || s->sample.has_chain;
    if (expects_chain && text_continues_frame(s, record->text)) {
        text_spoil(&s->sample, "the sample is cut short in mid-line, and another follows at once");
        torn = true;
    }
    if (!text_start_sample(s, header, line))
        return false;
    if (torn)
        s->sample.fault = TORN_TEXT;
    if (!record->count)
        return true;
    return accept_frame_in_header(s, chunk, record, line);
}

static bool accept_srcline(struct text_state *s, struct str text) {
    if (str_ends(str_trim_end(text), "(inlined)"))
        s->sample.last_inlined = true;
    if (!s->sample.open || !s->sample.last_placed)
        return true;
    s->sample.last_placed = false;
    if (!s->frames.len)
        return true;
    return collector_add_place(s->collector, &vec_last(&s->frames), perf_parse_srcline(text));
}

static bool accept_field(struct text_state *s, struct str line) {
    if (!s->sample.open || !collector_needs_fields(s->collector))
        return true;
    struct str key;
    struct str value;
    if (perf_parse_field(line, &key, &value))
        perf_payload_field(&s->field_lines, key, value);
    return !s->field_lines.failed;
}

// Spoils the sample that a line belongs to.
static bool accept_fault(struct text_state *s, uint64_t line, const char *fault) {
    if (!ensure_sample(s, line))
        return false;
    s->sample.fault = fault;
    s->sample.line = line;
    return true;
}

static bool accept_record(struct text_state *s, const struct perf_chunk *chunk,
                          const struct text_record *record) {
    uint64_t line = s->lines_before + record->index + 1;
    switch (record->kind) {
    case PERF_FRAME:
        return accept_chain(s, chunk, record, line);
    case PERF_HEADER:
        return accept_header(s, chunk, record, line);
    case PERF_BLANK:
        return accept_blank(s);
    case PERF_LOOSE_FRAME:
        return accept_loose_frame(s, chunk, record, line);
    case PERF_SRCLINE:
        return accept_srcline(s, record->text);
    case PERF_FIELD:
        return accept_field(s, record->text);
    case PERF_BAD_FRAME:
        return accept_fault(s, line, "the frame does not start with an address");
    case PERF_IGNORED:
        break;
    }
    return true;
}

// The frames near a leaf vary most, and so are seldom in the processor's cache.
static void prefetch_frames(const struct text_state *s, const struct perf_chunk *chunk,
                            size_t index) {
    if (index >= chunk->records.len || chunk->records.at[index].kind != PERF_FRAME)
        return;
    const struct text_record *record = &chunk->records.at[index];
    const uint32_t *ids = chunk->frames.at + record->index;
    for (uint32_t i = 0; i < PREFETCHED_FRAMES; i++)
        __builtin_prefetch(&s->distinct.all.at[ids[MIN(i, record->count - 1)]]);
    __asm__ volatile(""); // or the compiler finds that this function has no effect
}

static bool accept_records(struct text_state *s, struct perf_chunk *chunk) {
    vec_each (frame, &chunk->new_frames) {
        uint32_t id = text_frames_add(&s->distinct, frame->text);
        if (id == NO_ID)
            return false;
        chunk->frames.at[frame->index] = id;
    }
    for (size_t i = 0; i < chunk->records.len; i++) {
        prefetch_frames(s, chunk, i + PREFETCH_DISTANCE);
        if (!accept_record(s, chunk, &chunk->records.at[i]))
            return false;
    }
    return true;
}

static bool ends_in_object(const struct text_state *s, struct str text) {
    struct native_frame frame = perf_parse_frame(text);
    if (s->seen_object)
        return perf_frame_is_whole(&frame);
    return frame.object.len > 0;
}

// Tells whether a line without its newline lacks nothing that matters.
static bool is_plainly_whole(const struct text_state *s, struct str text, enum perf_line kind,
                             const struct sample_header *header) {
    switch (kind) {
    case PERF_BLANK:
        // A tab and some padding are the start of a frame.
        return !str_starts(text, "\t") || !str_all(text, is_blank);
    case PERF_IGNORED:
    case PERF_SRCLINE:
    case PERF_FIELD:
        return true;
    case PERF_HEADER:
        return header->is_side || ends_in_object(s, header->frame);
    default:
        return ends_in_object(s, text);
    }
}

// A last line without its newline counts only if it is plainly whole.
static bool accept_unfinished(struct text_state *s, struct perf_chunk *chunk) {
    struct str text = chunk->unfinished;
    uint32_t index = (uint32_t)chunk->newlines.len;
    struct sample_header header;
    enum perf_line kind = perf_classify(text, &header);
    if (is_plainly_whole(s, text, kind, &header)) {
        chunk->records.len = 0;
        chunk->new_frames.len = 0;
        if (!perf_chunk_add_line(chunk, text, index))
            return false;
        return accept_records(s, chunk);
    }
    // A cut header costs only its own sample, and not the one before.
    if (kind == PERF_HEADER) {
        bool amid_chain = s->sample.has_chain && !s->sample.ended;
        if (!amid_chain || sample_header_is_sure(&header))
            s->sample.ended = true;
    }
    return accept_fault(s, s->lines_before + index + 1,
                        "the input is cut short in mid-line, so its last sample is dropped");
}

bool text_accept_chunk(struct text_state *s, struct perf_chunk *chunk) {
    if (!accept_records(s, chunk))
        return false;
    if (chunk->unfinished.len && !accept_unfinished(s, chunk))
        return false;
    s->lines_before += chunk->newlines.len;
    return true;
}

// Text is often stored without its last blank line, so only a missing call chain shows a cut.
bool text_accept_end(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    bool lacks_chain = s->had_chain && !s->frames.len && !sample->cookie;
    if (text_sample_is_growing(sample) && lacks_chain && text_has_known_event(s))
        text_spoil(sample,
                   "the input is cut short after this header, so its last sample is dropped");
    return text_finish_sample(s);
}
