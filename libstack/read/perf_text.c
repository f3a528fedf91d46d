// `perf script` text. Threads cut chunks into records; here the records become samples, in order.
#include "base/pipeline.h"
#include "collect/health.h"
#include "read/perf_chunk.h"
#include "read/perf_frames.h"
#include "read/perf_lookup.h"
#include "read/perf_payload.h"
#include "read/reader.h"

enum { CHUNK_SIZE = 256 << 10, LINES_TO_SNIFF = 100, IDENTITY = HAS_TIME | HAS_TID };

// The sample whose lines are arriving.
struct pending {
    bool open;
    bool ended; // by a blank line
    bool has_header, has_chain, last_placed;
    bool last_inlined, last_in_kernel;
    uint64_t last_address;
    const char *fault; // why it will be skipped, or NULL
    uint64_t line;
    uint32_t classes[FRAME_CLASSES];
    struct sample_header header;
};

struct state {
    struct input *in;
    struct collector *collector;
    struct text_frames distinct;
    struct damage damage;
    struct health health;
    uint64_t lines_before;
    bool seen_sample, seen_header; // the layout so far
    unsigned identity;             // the fields of the last good header

    struct pending sample;
    id_vec frames;          // its names, leaf first
    struct buf header_text; // its header, once that outlives its chunk
    struct buf fields;
    struct root_cache root;
    struct text_lookup lookup;
};

static bool sniff(struct str head) {
    struct sample_header header;
    struct str line;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++) {
        struct str stack = str_upto(line, str_index(line, '\t'));
        if (line_is_event(line) && (!str_has(stack, ": ") || str_has(stack, ";")))
            continue;
        enum perf_line kind = perf_classify(line, &header);
        if (kind == PERF_HEADER && header.event.has & HAS_TIME &&
            !str_has(header.event.comm, ";") && header.event.name.len)
            return true;
        if (line_is_folded(line) && str_has(line, ";"))
            continue;
        struct str first = line;
        bool only_a_count = str_all(str_word(&first), is_digit) && !first.len;
        if ((kind == PERF_FRAME || kind == PERF_LOOSE_FRAME) && !only_a_count &&
            !line_is_folded(line))
            return true;
        if (kind == PERF_HEADER && (header.frame.len || sample_header_is_sure(&header)) &&
            !line_is_folded(line))
            return true;
    }
    return false;
}

static bool accept_side_record(struct state *s, const struct sample_header *header) {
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

static bool hand_on(struct state *s) {
    struct collector *c = s->collector;
    struct event *event = &s->sample.header.event;
    uint32_t metric = collector_metric(c, event->name, STR(""));
    if (metric == NO_ID ||
        !native_push_root(&s->root, &c->options->naming, event, s->distinct.names, &s->frames))
        return false;
    if (collector_takes(c, metric))
        health_count(&s->health, s->sample.classes, s->sample.has_chain);
    ids_reverse(s->frames.at, s->frames.len);
    event->stack = stack_of(&s->frames);
    s->fields.len = 0;
    if (c->events)
        perf_payload_fields(&s->fields, event->name, s->sample.header.payload);
    event->fields = buf_str(&s->fields);
    if (s->fields.failed)
        return false;
    return collector_add(c, metric, event);
}

static bool finish_sample(struct state *s) {
    struct pending *sample = &s->sample;
    if (!sample->open)
        return true;
    sample->open = false;
    if (!sample->fault && !s->frames.len && !s->seen_header &&
        !sample_header_is_sure(&sample->header))
        sample->fault = "the line is neither a sample's header nor a frame";
    if (sample->fault)
        return damage_note(&s->damage, sample->line, sample->fault);
    s->damage.good++;
    s->seen_sample = true;
    s->seen_header |= sample->has_header;
    s->identity = sample->header.event.has & IDENTITY;
    return hand_on(s);
}

static bool start_sample(struct state *s, const struct sample_header *header, uint64_t line) {
    // Text that begins amid a sample looks like a layout without headers, until one comes.
    if (header && s->sample.open && !s->sample.has_header && !s->seen_sample)
        s->sample.fault = "these frames have no header";
    if (!finish_sample(s))
        return false;
    s->sample = (struct pending){.open = true, .has_header = header != NULL, .line = line};
    if (header)
        s->sample.header = *header;
    else if (s->seen_header)
        s->sample.fault = "these frames have no header";
    s->frames.len = 0;
    return true;
}

// For --inline, --context and --no-inline, which depend on the frame before.
static bool add_frame_in_context(struct state *s, uint32_t id) {
    const struct naming *naming = &s->collector->options->naming;
    const struct text_frame *frame = &s->distinct.all.at[id];
    struct pending *sample = &s->sample;
    struct str line = intern_key(&s->distinct.lines, id), rest = line;
    uint64_t address = 0;
    str_to_hex(str_word(&rest), &address);
    bool expanded_by_perf =
        s->frames.len && sample->last_inlined && address == sample->last_address;
    bool is_leaf = !s->frames.len || sample->last_in_kernel;
    s->frames.len -= expanded_by_perf && naming->inlining == INLINE_NO;
    sample->classes[frame->kind]++;
    sample->last_inlined = frame->kind == FRAME_INLINED;
    sample->last_in_kernel = address >> 63;
    sample->last_address = address;
    size_t known = s->frames.len;
    bool looks_up = !expanded_by_perf && (naming->inlining == INLINE_YES || naming->context);
    if (looks_up &&
        !text_lookup_frame(&s->lookup, naming, line, is_leaf, s->distinct.names, &s->frames))
        return false;
    sample->last_placed = frame->placed && s->frames.len == known;
    return s->frames.len > known ||
           ids_append(&s->frames, text_frame_names(&s->distinct, frame), frame->count);
}

static bool add_frames(struct state *s, const struct perf_chunk *chunk,
                       const struct text_record *record) {
    if (s->frames.len > MAX_DEPTH)
        return diag_fail(s->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, s->in->name,
                         s->sample.line);
    const uint32_t *lines = chunk->frames.at + record->index;
    if (s->collector->options->naming.inlining) {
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
        s->sample.classes[frame->kind]++;
        if (!ids_append(&s->frames, text_frame_names(&s->distinct, frame), frame->count) ||
            !vec_reserve(&s->frames, record->count))
            return false;
    }
    s->sample.classes[FRAME_KNOWN] += plain;
    s->sample.last_placed = s->distinct.all.at[lines[record->count - 1]].placed;
    return true;
}

static bool accept_chain(struct state *s, const struct perf_chunk *chunk,
                         const struct text_record *record, uint64_t line) {
    if ((!s->sample.open || s->sample.ended) && !start_sample(s, NULL, line))
        return false;
    if (!s->sample.has_chain) {
        // What looked like a frame in the header was the column of -F addr.
        s->frames.len = 0;
        memset(s->sample.classes, 0, sizeof s->sample.classes);
    }
    s->sample.has_chain = true;
    return add_frames(s, chunk, record);
}

static bool accept_loose_frame(struct state *s, const struct perf_chunk *chunk,
                               const struct text_record *record, uint64_t line) {
    bool continues =
        s->sample.open && !s->sample.ended && (s->sample.has_header || s->sample.has_chain);
    if (!continues)
        return start_sample(s, NULL, line) && add_frames(s, chunk, record);
    // -F phys_addr prints a bare number in place of the blank line.
    if (s->sample.has_chain && str_all(str_trim(record->text), is_hex) &&
        str_starts(record->text, " "))
        return s->sample.ended = true;
    return accept_chain(s, chunk, record, line);
}

static bool accept_header(struct state *s, const struct perf_chunk *chunk,
                          const struct text_record *record, uint64_t line) {
    const struct sample_header *header = &chunk->headers.at[record->header];
    if (header->is_side)
        return finish_sample(s) && accept_side_record(s, header);
    const char *stray = "the line is neither a sample's header nor a frame";
    bool amid_chain = s->sample.open && !s->sample.ended && s->sample.has_header;
    unsigned expected = s->sample.open && s->sample.has_header && !s->sample.fault
                            ? s->sample.header.event.has & IDENTITY
                            : s->identity;
    bool is_stray = !sample_header_is_sure(header) && expected & ~header->event.has;
    // A message from perf's standard error does not spoil the sample that it lands in.
    if (is_stray && amid_chain)
        return damage_note(&s->damage, line, stray);
    if (!start_sample(s, header, line))
        return false;
    if (is_stray)
        s->sample.fault = stray;
    return !record->count || add_frames(s, chunk, record);
}

static bool accept_srcline(struct state *s, struct str text) {
    s->sample.last_inlined |= str_ends(str_trim_end(text), "(inlined)");
    if (!s->collector->options->naming.srcline || !s->sample.open || !s->sample.last_placed)
        return true;
    s->sample.last_placed = false;
    vec_last(&s->frames) =
        native_with_location(s->distinct.names, vec_last(&s->frames), perf_parse_srcline(text));
    return vec_last(&s->frames) != NO_ID;
}

// Spoils the sample that a line belongs to.
static bool accept_fault(struct state *s, uint64_t line, const char *fault) {
    if ((!s->sample.open || s->sample.ended) && !start_sample(s, NULL, line))
        return false;
    s->sample.fault = fault;
    s->sample.line = line;
    return true;
}

static bool accept_record(struct state *s, const struct perf_chunk *chunk,
                          const struct text_record *record) {
    uint64_t line = s->lines_before + record->index + 1;
    switch (record->kind) {
    case PERF_FRAME:
        return accept_chain(s, chunk, record, line);
    case PERF_HEADER:
        return accept_header(s, chunk, record, line);
    case PERF_BLANK:
        s->sample.ended = true;
        return !s->sample.has_header || finish_sample(s);
    case PERF_LOOSE_FRAME:
        return accept_loose_frame(s, chunk, record, line);
    case PERF_SRCLINE:
        return accept_srcline(s, record->text);
    case PERF_BAD_FRAME:
        return accept_fault(s, line, "the frame does not start with an address");
    case PERF_IGNORED:
        break;
    }
    return true;
}

static bool accept_records(struct state *s, struct perf_chunk *chunk) {
    vec_each (frame, &chunk->new_frames)
        if ((chunk->frames.at[frame->index] = text_frames_add(&s->distinct, frame->text)) == NO_ID)
            return false;
    vec_each (record, &chunk->records)
        if (!accept_record(s, chunk, record))
            return false;
    return true;
}

// A last line without its newline counts only if it is plainly whole.
static bool accept_unfinished(struct state *s, struct perf_chunk *chunk) {
    struct str text = chunk->unfinished;
    struct sample_header header;
    enum perf_line kind = perf_classify(text, &header);
    uint32_t index = (uint32_t)chunk->newlines.len;
    bool whole = kind == PERF_BLANK || kind == PERF_IGNORED || kind == PERF_SRCLINE ||
                 (kind == PERF_HEADER && header.is_side) ||
                 perf_parse_frame(kind == PERF_HEADER ? header.frame : text).object.len;
    if (str_all(text, is_blank) && text.ptr[0] == '\t')
        whole = false;
    chunk->records.len = chunk->new_frames.len = 0;
    if (whole)
        return perf_chunk_add_line(chunk, text, index) && accept_records(s, chunk);
    if (kind == PERF_HEADER)
        s->sample.ended = true;
    return accept_fault(s, s->lines_before + index + 1,
                        "the input is cut short in mid-line, so its last sample is dropped");
}

// The chunk's text is about to be overwritten.
static bool keep_pending_header(struct state *s) {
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
    struct state *s = state;
    return !s->distinct.full &&
           input_lines(s->in, &((struct perf_chunk *)worker)->text, CHUNK_SIZE);
}

static bool parse_chunk(const void *state, void *worker) {
    return perf_chunk_parse(worker, &((const struct state *)state)->distinct.known);
}

static bool commit_chunk(void *state, void *worker) {
    struct state *s = state;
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
static bool read_chunks(struct state *s) {
    static const struct pipeline pipeline = {sizeof(struct perf_chunk), take_chunk, parse_chunk,
                                             commit_chunk, release_chunk};
    do {
        if (!text_frames_make_room(&s->distinct) ||
            !pipeline_run(&pipeline, s, s->collector->options->threads))
            return false;
    } while (s->distinct.full);
    return !s->in->failed;
}

static bool read_text(struct input *in, struct collector *collector) {
    struct state s = {
        .in = in,
        .collector = collector,
        .distinct = {.naming = &collector->options->naming, .names = &collector->profile->names},
        .damage.in = in,
        .lookup.binaries.search = &collector->options->search};
    bool ok = read_chunks(&s) && finish_sample(&s) &&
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
    buf_free(&s.fields);
    root_cache_free(&s.root);
    return ok;
}

const struct reader perf_text_reader = {"perf", sniff, read_text};
