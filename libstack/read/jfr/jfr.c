// Java Flight Recorder files, from the JDK or async-profiler. A file is a run of chunks, of which
// one at a time is in memory.
#include "read/jfr/samples.h"
#include "read/reader.h"

enum { OLDEST_VERSION = 1, NEWEST_VERSION = 2 };

#define CHUNK_MAGIC STR("FLR\0")

struct state {
    struct input *in;
    struct jfr_recording recording;
    uint64_t chunks; // those that were read
    bool has_ended;
};

// Reports that the rest of the input is of no use. That is a failure if nothing came before it.
static bool stop(struct state *s, const char *fault, const char *cure) {
    struct input *in = s->in;
    s->has_ended = true;
    if (in->failed)
        return false;
    if (!s->chunks)
        return diag_fail(in->diag, "%s: byte %" PRIu64 ": %s; %s", in->name, s->recording.offset,
                         fault, cure);
    return diag_loss(in->diag, "%s: byte %" PRIu64 ": %s, so the rest is left out; %s", in->name,
                     s->recording.offset, fault, cure);
}

static bool stop_at_cut(struct state *s) {
    return stop(s, "the JFR file is cut short inside the chunk that starts here",
                "copy the file again, or wait for the recording to end");
}

static bool skip_chunk(struct state *s, const struct jfr_chunk *chunk) {
    struct input *in = s->in;
    uint64_t place = s->recording.offset + chunk->fault_offset;
    if (!s->chunks && !s->recording.has_more)
        return diag_fail(in->diag, "%s: byte %" PRIu64 ": %s; copy the JFR file again", in->name,
                         place, chunk->fault);
    return diag_loss(in->diag,
                     "%s: byte %" PRIu64 ": %s, so its chunk is left out; copy the JFR file again",
                     in->name, place, chunk->fault);
}

static bool use_chunk(struct state *s, struct jfr_chunk *chunk) {
    if (!jfr_chunk_index(chunk))
        return false;
    if (chunk->fault)
        return skip_chunk(s, chunk);
    s->chunks++;
    if (!jfr_add_samples(&s->recording, chunk))
        return false;
    if (!chunk->header.is_unfinished)
        return true;
    return diag_loss(s->in->diag,
                     "%s: byte %" PRIu64 ": the JVM had not finished this chunk, so its last "
                     "events may be missing; take a whole recording with jcmd PID JFR.dump",
                     s->in->name, s->recording.offset);
}

static bool read_chunk(struct state *s, struct jfr_header header) {
    if (header.major < OLDEST_VERSION || header.major > NEWEST_VERSION)
        return stop(s, "only versions 1 and 2 of the JFR format are known",
                    "record with OpenJDK 8u262 or later, or with async-profiler");
    if (!header.metadata_offset)
        return stop(s, "the chunk that starts here was never finished",
                    "stop the recording before you read it");
    if (header.size < JFR_HEADER_SIZE || header.size >= SIZE_MAX)
        return stop(s, "a chunk has an impossible size", "copy the JFR file again");
    struct str bytes = input_peek(s->in, header.size + 1);
    if (bytes.len < header.size)
        return stop_at_cut(s);

    s->recording.has_more = bytes.len > header.size;
    struct jfr_chunk chunk = {.header = header, .bytes = str_upto(bytes, header.size)};
    bool ok = use_chunk(s, &chunk);
    jfr_chunk_free(&chunk);
    input_consume(s->in, header.size);
    s->recording.offset += header.size;
    return ok && collector_pause_if_idle(s->recording.collector, s->in);
}

static bool read_next(struct state *s) {
    struct str head = input_peek(s->in, JFR_HEADER_SIZE);
    if (!head.len) {
        s->has_ended = true;
        return !s->in->failed;
    }
    if (!str_eq(str_upto(head, CHUNK_MAGIC.len), str_upto(CHUNK_MAGIC, head.len)))
        return stop(s, "no JFR chunk starts here", "give the file as the JVM finished it");
    if (head.len < JFR_HEADER_SIZE)
        return stop_at_cut(s);
    return read_chunk(s, jfr_header_read(head));
}

static bool finish(const struct state *s) {
    const struct jfr_recording *recording = &s->recording;
    if (!damage_report(&recording->damage, "copy the JFR file again"))
        return false;
    if (recording->has_merged_samples)
        collector_note_merged(recording->collector, "async-profiler");
    first_samples_report(&recording->allocations, s->in);
    collector_explain_empty(recording->collector,
                            "no event of this type has been recorded; --list shows the types "
                            "that have stacks, and settings=profile records more");
    if (!recording->missing)
        return true;
    return diag_loss(s->in->diag,
                     "%s: the recording lacks %" PRIu64 " of the stacks and methods that its "
                     "events refer to; they show as " NO_STACK_NAME,
                     s->in->name, recording->missing);
}

static bool read_jfr(struct input *in, struct collector *collector) {
    struct state s = {.in = in,
                      .recording = {.collector = collector, .damage = {.in = in, .binary = true}}};
    bool ok = true;
    while (ok && !s.has_ended)
        ok = read_next(&s);
    ok = ok && finish(&s);
    buf_free(&s.recording.default_metric);
    first_samples_free(&s.recording.allocations);
    return ok;
}

const struct reader jfr_reader = {.read = read_jfr};
