// `perf script` text. Threads cut chunks into records; here the records become samples, in order.
#include "read/reader.h"
#include "base/pipeline.h"
#include "read/perf_payload.h"
#include "read/perf_text/chunk.h"
#include "read/perf_text/message.h"
#include "read/perf_text/sniff.h"
#include "read/perf_text/state.h"

enum { CHUNK_SIZE = 256 << 10 };

#define STRAY_TEXT "the line is neither a sample's header nor a frame"
#define TORN_TEXT "other text breaks into this sample; keep perf's standard error out of the input"

static bool accept_side_record(struct text_state *s, const struct sample_header *header) {
    struct str payload = header->payload;
    uint64_t lost;
    if (str_starts(header->event.name, "PERF_RECORD_LOST") &&
        str_to_u64(str_word_back(&payload), &lost))
        s->health.lost += lost;
    s->damage.good++;
    if (!str_starts(header->event.name, "PERF_RECORD_SWITCH"))
        return true;
    s->health.switches++;
    return perf_add_switch(s->collector, header->event, str_starts(payload, "OUT"),
                           str_has(payload, "preempt"));
}

static bool hand_on(struct text_state *s) {
    struct collector *c = s->collector;
    struct event *event = &s->sample.header.event;
    uint32_t metric = perf_metric(c, event->name);
    if (metric == NO_ID || !collector_push_thread(c, &s->frames, event))
        return false;
    if (collector_uses(c, metric))
        health_count(&s->health, s->sample.classes, s->sample.has_chain);
    ids_reverse(s->frames.at, s->frames.len);
    event->stack = stack_of(&s->frames);
    s->fields.len = 0;
    if (collector_needs_fields(c)) {
        perf_payload_fields(&s->fields, event->name, s->sample.header.payload);
        buf_add(&s->fields, buf_str(&s->field_lines));
    }
    event->fields = buf_str(&s->fields);
    if (s->fields.failed)
        return false;
    return perf_add_sample(c, metric, event);
}

static bool finish_sample(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    if (!sample->open)
        return true;
    sample->open = false;
    if (!sample->fault && !s->frames.len && !s->seen_header &&
        !sample_header_is_sure(&sample->header))
        sample->fault = STRAY_TEXT;
    if (sample->fault)
        return damage_note(&s->damage, sample->line, sample->fault);
    s->damage.good++;
    s->seen_sample = true;
    s->seen_header |= sample->has_header;
    s->layout = sample->header.event.has;
    s->had_name = sample->header.event.name.len > 0;
    s->had_chain = sample->has_chain;
    return hand_on(s);
}

static void spoil(struct text_sample *sample, const char *fault) {
    if (!sample->fault)
        sample->fault = fault;
}

static bool start_sample(struct text_state *s, const struct sample_header *header, uint64_t line) {
    // Text that begins amid a sample looks like a layout without headers, until one comes.
    if (header && s->sample.open && !s->sample.has_header && !s->seen_sample)
        s->sample.fault = "these frames have no header";
    if (!finish_sample(s))
        return false;
    s->sample = (struct text_sample){.open = true, .has_header = header != NULL, .line = line};
    if (header)
        s->sample.header = *header;
    else if (s->seen_header)
        s->sample.fault = "these frames have no header";
    s->frames.len = s->field_lines.len = 0;
    return true;
}

// For --inline, --context and --no-inline, which depend on the frame before.
static bool add_frame_in_context(struct text_state *s, uint32_t id) {
    const struct text_frame *frame = &s->distinct.all.at[id];
    struct text_sample *sample = &s->sample;
    if (frame->torn) {
        spoil(sample, TORN_TEXT);
        return true;
    }
    struct str line = intern_key(&s->distinct.lines, id), rest = line;
    uint64_t address = 0;
    str_to_hex(str_word(&rest), &address);
    bool expanded_by_perf =
        s->frames.len && sample->last_inlined && address == sample->last_address;
    bool is_leaf = !s->frames.len || sample->last_in_kernel;
    if (expanded_by_perf && s->drops_inlined)
        s->frames.len--;
    sample->classes[frame->kind]++;
    sample->last_inlined = frame->kind == FRAME_INLINED;
    sample->last_in_kernel = address >> 63;
    sample->last_address = address;
    size_t known = s->frames.len;
    bool looks_up = !expanded_by_perf && s->looks_up;
    if (looks_up && !text_lookup_frame(&s->lookup, s->collector, line, is_leaf, &s->frames))
        return false;
    sample->last_placed = frame->placed && s->frames.len == known;
    return s->frames.len > known ||
           ids_append(&s->frames, text_frame_names(&s->distinct, frame), frame->count);
}

static bool add_frames(struct text_state *s, const struct perf_chunk *chunk,
                       const struct text_record *record) {
    if (s->frames.len > MAX_DEPTH)
        return diag_fail(s->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, s->in->name,
                         s->sample.line);
    const uint32_t *lines = chunk->frames.at + record->index;
    s->sample.last_whole = s->distinct.all.at[lines[record->count - 1]].whole;
    s->seen_object |= s->sample.last_whole || s->distinct.all.at[lines[0]].whole;
    if (s->drops_inlined || s->looks_up) {
        for (uint32_t i = 0; i < record->count; i++)
            if (!add_frame_in_context(s, lines[i]))
                return false;
        return true;
    }
    uint32_t plain = 0;
    if (!vec_reserve(&s->frames, record->count))
        return false;
    for (uint32_t i = 0; i < record->count; i++) {
        const struct text_frame *frame = &s->distinct.all.at[lines[i]];
        if (frame->count == 1 && frame->kind == FRAME_KNOWN) {
            s->frames.at[s->frames.len++] = frame->name;
            plain++;
            continue;
        }
        if (frame->torn) {
            spoil(&s->sample, TORN_TEXT);
            continue;
        }
        s->sample.classes[frame->kind]++;
        if (!ids_append(&s->frames, text_frame_names(&s->distinct, frame), frame->count) ||
            !vec_reserve(&s->frames, record->count))
            return false;
    }
    s->sample.classes[FRAME_KNOWN] += plain;
    s->sample.last_placed = s->distinct.all.at[lines[record->count - 1]].placed;
    return true;
}

// A message may bring blank lines of its own, so a doubtful sample waits for the next header.
static bool accept_blank(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    sample->ended = true;
    bool lacks_chain = !sample->has_chain && (s->had_chain || !s->frames.len);
    bool is_doubtful = sample->interrupted || lacks_chain || text_lacks_last_object(s);
    if (!sample->has_header || is_doubtful)
        return true;
    return finish_sample(s);
}

static bool accept_chain(struct text_state *s, const struct perf_chunk *chunk,
                         const struct text_record *record, uint64_t line) {
    if (text_resumes_sample(&s->sample)) {
        spoil(&s->sample, TORN_TEXT);
        s->sample.ended = false;
    }
    if ((!s->sample.open || s->sample.ended) && !start_sample(s, NULL, line))
        return false;
    s->after_stray = s->line_torn = false;
    if (!s->sample.has_chain) {
        if (s->sample.interrupted && s->frames.len)
            spoil(&s->sample, TORN_TEXT); // these frames are some other sample's
        // What looked like a frame in the header was the column of -F addr.
        s->frames.len = 0;
        memset(s->sample.classes, 0, sizeof s->sample.classes);
    }
    s->sample.has_chain = true;
    return add_frames(s, chunk, record);
}

static bool accept_loose_frame(struct text_state *s, const struct perf_chunk *chunk,
                               const struct text_record *record, uint64_t line) {
    bool continues =
        s->sample.open && !s->sample.ended && (s->sample.has_header || s->sample.has_chain);
    if (text_resumes_sample(&s->sample))
        return accept_chain(s, chunk, record, line);
    if (!continues)
        return start_sample(s, NULL, line) && add_frames(s, chunk, record);
    // -F phys_addr prints a bare number in place of the blank line.
    if (s->sample.has_chain && str_all(str_trim(record->text), is_hex) &&
        str_starts(record->text, " "))
        return s->sample.ended = true;
    struct str payload = s->sample.header.payload;
    if (!s->sample.has_chain && perf_message_start(payload) < payload.len)
        spoil(&s->sample, TORN_TEXT);
    // The rest of a torn frame may start with hex digits, but is not indented.
    if (text_lacks_last_object(s) && !is_blank(record->text.ptr[0]))
        spoil(&s->sample, TORN_TEXT);
    return accept_chain(s, chunk, record, line);
}

// A message between two lines does not spoil the sample that it lands in. One in mid-line does.
static bool accept_stray(struct text_state *s, const struct sample_header *header, struct str text,
                         uint64_t line) {
    struct text_sample *sample = &s->sample;
    text = str_trim(text);
    size_t start = perf_message_start(text);
    // addr2line may call itself by its path, and perf's own function for it has a prefix.
    bool has_prefix = str_starts(text, "/") || str_starts(text, "cmd__");
    bool tears_line = start && start < text.len && !has_prefix && !s->after_stray;
    s->line_torn |= tears_line;
    s->after_stray = true;
    if (!sample->open || !(sample->has_header || (sample->has_chain && !sample->ended))) {
        if (!start_sample(s, header, line))
            return false;
        sample->fault = STRAY_TEXT;
        return true;
    }
    bool is_inside = !sample->ended;
    if (is_inside && tears_line && sample->has_chain)
        spoil(sample, TORN_TEXT);
    if (!sample->interrupted && !text_last_line_is_whole(s, start < text.len))
        spoil(sample, TORN_TEXT);
    sample->interrupted = true;
    return damage_note(&s->damage, line, STRAY_TEXT);
}

static bool accept_header(struct text_state *s, const struct perf_chunk *chunk,
                          const struct text_record *record, uint64_t line) {
    const struct sample_header *header = &chunk->headers.at[record->header];
    if (header->is_side) {
        s->after_stray = s->line_torn = false;
        return finish_sample(s) && accept_side_record(s, header);
    }
    if (text_is_stray(s, header, record->text))
        return accept_stray(s, header, record->text, line);
    bool torn = text_is_remnant(s, header);
    if (torn && text_header_stops_short(s))
        spoil(&s->sample, TORN_TEXT);
    s->after_stray = s->line_torn = false;
    if ((s->had_chain || s->sample.has_chain) && text_continues_frame(s, record->text)) {
        spoil(&s->sample, "the sample is cut short in mid-line, and another follows at once");
        torn = true;
    }
    if (!start_sample(s, header, line))
        return false;
    if (torn)
        s->sample.fault = TORN_TEXT;
    if (!record->count)
        return true;
    if (!add_frames(s, chunk, record))
        return false;
    // Columns may follow the frame, and so may a message.
    struct str text = str_trim_end(record->text);
    if (!s->sample.last_whole || str_last(text) == ')')
        return true;
    text = str_from(text, str_find_last(text, ")"));
    return perf_message_start(text) == text.len || damage_note(&s->damage, line, STRAY_TEXT);
}

static bool accept_srcline(struct text_state *s, struct str text) {
    s->sample.last_inlined |= str_ends(str_trim_end(text), "(inlined)");
    if (!s->sample.open || !s->sample.last_placed)
        return true;
    s->sample.last_placed = false;
    return !s->frames.len ||
           collector_add_place(s->collector, &vec_last(&s->frames), perf_parse_srcline(text));
}

static bool accept_field(struct text_state *s, struct str line) {
    struct str key, value;
    if (collector_needs_fields(s->collector) && s->sample.open &&
        perf_parse_field(line, &key, &value))
        perf_payload_field(&s->field_lines, key, value);
    return !s->field_lines.failed;
}

// Spoils the sample that a line belongs to.
static bool accept_fault(struct text_state *s, uint64_t line, const char *fault) {
    if ((!s->sample.open || s->sample.ended) && !start_sample(s, NULL, line))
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

static bool accept_records(struct text_state *s, struct perf_chunk *chunk) {
    vec_each (frame, &chunk->new_frames)
        if ((chunk->frames.at[frame->index] = text_frames_add(&s->distinct, frame->text)) == NO_ID)
            return false;
    vec_each (record, &chunk->records)
        if (!accept_record(s, chunk, record))
            return false;
    return true;
}

// A last line without its newline counts only if it is plainly whole.
static bool accept_unfinished(struct text_state *s, struct perf_chunk *chunk) {
    struct str text = chunk->unfinished;
    struct sample_header header;
    enum perf_line kind = perf_classify(text, &header);
    uint32_t index = (uint32_t)chunk->newlines.len;
    struct native_frame frame = perf_parse_frame(kind == PERF_HEADER ? header.frame : text);
    bool has_object = s->seen_object ? perf_frame_is_whole(&frame) : frame.object.len > 0;
    bool whole = kind == PERF_BLANK || kind == PERF_IGNORED || kind == PERF_SRCLINE ||
                 kind == PERF_FIELD || (kind == PERF_HEADER && header.is_side) || has_object;
    if (str_all(text, is_blank) && text.ptr[0] == '\t')
        whole = false;
    chunk->records.len = chunk->new_frames.len = 0;
    if (whole)
        return perf_chunk_add_line(chunk, text, index) && accept_records(s, chunk);
    bool amid_chain = s->sample.has_chain && !s->sample.ended;
    if (kind == PERF_HEADER && (!amid_chain || sample_header_is_sure(&header)))
        s->sample.ended = true;
    return accept_fault(s, s->lines_before + index + 1,
                        "the input is cut short in mid-line, so its last sample is dropped");
}

// Text is often stored without its last blank line, so only a missing call chain shows a cut.
static bool finish_last_sample(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    bool lacks_chain = s->had_chain && !s->frames.len && !sample->ended;
    if (sample->open && lacks_chain && text_has_known_event(s))
        spoil(sample, "the input is cut short after this header, so its last sample is dropped");
    return finish_sample(s);
}

// The chunk's text is about to be overwritten.
static bool keep_pending_header(struct text_state *s) {
    struct sample_header *header = &s->sample.header;
    struct str *parts[] = {&header->event.comm, &header->event.name, &header->payload};
    struct buf kept = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buf_add(&kept, *parts[i]);
    struct str rest = buf_str(&kept);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i] = str_upto(rest, parts[i]->len);
        rest = str_from(rest, parts[i]->len);
    }
    buf_free(&s->header_text);
    s->header_text = kept;
    return !kept.failed;
}

static bool take_chunk(void *state, void *worker) {
    struct text_state *s = state;
    return !s->distinct.full &&
           input_lines(s->in, &((struct perf_chunk *)worker)->text, CHUNK_SIZE);
}

static bool parse_chunk(const void *state, void *worker) {
    return perf_chunk_parse(worker, &((const struct text_state *)state)->distinct.known);
}

static bool commit_chunk(void *state, void *worker) {
    struct text_state *s = state;
    struct perf_chunk *chunk = worker;
    if (!accept_records(s, chunk) || (chunk->unfinished.len && !accept_unfinished(s, chunk)))
        return false;
    s->lines_before += chunk->newlines.len;
    return (!s->sample.open || keep_pending_header(s)) && collector_pause(s->collector);
}

static void release_chunk(void *worker) {
    perf_chunk_free(worker);
}

// The threads stop whenever the table of frames has to grow.
static bool read_chunks(struct text_state *s) {
    static const struct pipeline pipeline = {sizeof(struct perf_chunk), take_chunk, parse_chunk,
                                             commit_chunk, release_chunk};
    do {
        if (!text_frames_make_room(&s->distinct) ||
            !pipeline_run(&pipeline, s, collector_reading(s->collector)->threads))
            return false;
    } while (s->distinct.full);
    return !s->in->failed;
}

static bool read_text(struct input *in, struct collector *collector) {
    struct text_state s = {.in = in,
                           .collector = collector,
                           .drops_inlined = !collector_needs_inlines(collector, true),
                           .looks_up = collector_needs_inlines(collector, false) ||
                                       collector_reading(collector)->context,
                           .distinct.collector = collector,
                           .damage.in = in,
                           .lookup.binaries.search = &collector_reading(collector)->search};
    bool ok = read_chunks(&s) && finish_last_sample(&s) &&
              damage_report(&s.damage,
                            "this is not the text of `perf script`; name its format with --format");
    if (ok) {
        binary_set_report(&s.lookup.binaries, in->name, in->diag);
        health_report(&s.health, collector);
    }
    text_frames_free(&s.distinct);
    text_lookup_free(&s.lookup);
    vec_free(&s.frames);
    buf_free(&s.header_text);
    buf_free(&s.field_lines);
    buf_free(&s.fields);
    return ok;
}

const struct reader perf_text_reader = {.read = read_text, .sniff = perf_text_sniff};
