// `perf script` text. Threads cut chunks into records, which then become samples, in order.
#include "read/reader.h"
#include "base/pipeline.h"
#include "read/perf_text/deliver.h"
#include "read/perf_text/records.h"
#include "read/perf_text/sniff.h"

enum { CHUNK_SIZE = 256 << 10 };

// The chunk's text is about to be overwritten.
static bool keep_pending_header(struct text_state *s) {
    struct sample_header *header = &s->sample.header;
    struct str *parts[] = {&header->event.comm, &header->event.name, &header->payload};
    struct buf kept = {0};
    bool ok = text_copy_parts(&kept, parts, COUNT_OF(parts));
    buf_free(&s->header_text);
    s->header_text = kept;
    return ok;
}

static bool take_chunk(void *state, void *worker) {
    struct text_state *s = state;
    struct perf_chunk *chunk = worker;
    if (s->distinct.full)
        return false;
    return input_lines(s->in, &chunk->text, CHUNK_SIZE) == READ_DATA;
}

static bool parse_chunk(const void *state, void *worker) {
    const struct text_state *s = state;
    return perf_chunk_parse(worker, &s->distinct.known);
}

static bool commit_chunk(void *state, void *worker) {
    struct text_state *s = state;
    if (!text_accept_chunk(s, worker))
        return false;
    if (s->sample.open && !keep_pending_header(s))
        return false;
    return collector_pause(s->collector);
}

static void release_chunk(void *worker) {
    perf_chunk_free(worker);
}

// The threads stop whenever the table of frames has to grow.
static bool read_chunks(struct text_state *s) {
    static const struct pipeline pipeline = {.worker_size = sizeof(struct perf_chunk),
                                             .take = take_chunk,
                                             .work = parse_chunk,
                                             .commit = commit_chunk,
                                             .release = release_chunk};
    do {
        if (!text_frames_make_room(&s->distinct))
            return false;
        if (!pipeline_run(&pipeline, s, collector_reading(s->collector)->threads))
            return false;
    } while (s->distinct.full);
    return !s->in->failed;
}

static bool read_and_report(struct text_state *s) {
    if (!read_chunks(s) || !text_accept_end(s) || !text_deliver_rest(s))
        return false;
    if (!damage_report(&s->damage,
                       "this is not the text of `perf script`; name its format with --format"))
        return false;
    binary_set_report(&s->lookup.binaries, PROFILER_PERF, s->in->name, s->in->diag);
    health_report(&s->health, s->collector);
    return true;
}

static bool read_text(struct input *in, struct collector *collector) {
    struct text_state state;
    text_state_init(&state, in, collector);
    bool ok = read_and_report(&state);
    text_drop_waiting(&state);
    text_state_free(&state);
    return ok;
}

const struct reader perf_text_reader = {.read = read_text, .sniff = perf_text_sniff};
