// perf.data: follows the recorded machine through its records, and hands on each sample.
#include <sys/utsname.h>

#include "base/pipeline.h"
#include "collect/health.h"
#include "perf/chain.h"
#include "perf/recording.h"
#include "perf/tracepoint.h"
#include "read/perf_payload.h"
#include "read/reader.h"

enum { FRAMES_PER_PIECE = 64 << 10 };

// The samples of one thread whose user stacks are still to come: each a record, then its body.
struct waiting {
    uint64_t cookie;
    struct buf records;
};

struct state {
    struct collector *collector;
    struct input *in;
    bool ended, failed;
    struct recording recording;
    struct machine machine;
    struct resolver resolver;
    struct tracepoints *tracepoints;
    struct map waiting;     // by tid
    VEC(uint64_t) readings; // by event id: a counter's last value
    struct chain chain;
    struct root_cache root;
    struct buf fields;
    struct health health;
    uint64_t lost_samples, unprinted;
};

static bool sniff(struct str head) {
    return str_starts(head, PERF_MAGIC) || str_starts(head, PERF_MAGIC_SWAPPED);
}

static bool any_copies_stacks(const struct perf_header *h) {
    bool found = false;
    vec_each (attr, &h->attrs)
        found |= (attr->sample_type & SAMPLE_STACK_USER) != 0;
    return found;
}

// A pipe describes itself in its first records, so this waits for the first sample.
static bool choose_detail(struct state *s) {
    const struct perf_header *h = &s->recording.header;
    const struct naming *naming = &s->collector->options->naming;
    bool copies_stacks = any_copies_stacks(h);
    s->resolver.detail = (struct detail){naming->inlining == INLINE_YES ||
                                             (copies_stacks && naming->inlining != INLINE_NO),
                                         naming->srcline};
    struct utsname own = {0};
    uname(&own);
    const char *arch = h->arch ? h->arch : own.machine;
    return !copies_stacks || (s->resolver.arch = arch_named(arch)) ||
           diag_fail(
               s->collector->diag,
               "%s: only perf can unwind DWARF stacks from %s; run: perf script | stackcollapse",
               s->collector->input_name, arch);
}

static bool set_fields(struct state *s, const struct perf_sample *sample) {
    struct str text;
    s->fields.len = 0;
    if (!s->collector->events || sample->attr->type != TYPE_TRACEPOINT)
        return true;
    if (!s->tracepoints &&
        !(s->tracepoints = tracepoints_new(s->recording.header.tracing_data, &s->resolver)))
        return false;
    if (!tracepoints_print(s->tracepoints, sample, &text))
        return false;
    s->unprinted += !text.ptr;
    if (text.ptr)
        perf_payload_fields(&s->fields, sample->attr->name, str_trim(text));
    return !s->fields.failed;
}

static struct thread *identify(struct state *s, struct event *event) {
    struct thread *thread = machine_thread(&s->machine, (int32_t)event->pid, (int32_t)event->tid);
    if (thread)
        event->comm = str_of(thread->comm);
    event->has |= HAS_COMM;
    return thread;
}

static bool hand_on(struct state *s, const struct perf_record *record,
                    const struct perf_sample *sample, struct str deferred) {
    struct collector *c = s->collector;
    struct event event = sample->event;
    struct thread *thread = identify(s, &event);
    uint32_t metric = collector_metric(c, sample->attr->name, STR(""));
    if (!thread || metric == NO_ID)
        return false;
    if ((record->misc & MISC_MODE) == MODE_USER)
        machine_finish_exec(&s->machine, thread->process);
    event.name = sample->attr->name;
    event.weight = MAX(sample->period, 1) * WEIGHT_ONE;
    event.has |= HAS_WEIGHT;
    if (collector_takes(c, metric) && !c->options->list) {
        id_vec *frames = &s->chain.frames;
        if (!chain_build(&s->chain, &s->resolver, thread->process, sample, record->misc,
                         deferred) ||
            !set_fields(s, sample) ||
            !native_push_root(&s->root, &c->options->naming, &event, &c->profile->names, frames))
            return false;
        s->health.max_stack = sample->attr->max_stack;
        health_count(&s->health, s->chain.classes, sample->attr->sample_type & SAMPLE_CALLCHAIN);
        s->health.cut_by_copy += s->chain.cut_by_copy;
        s->health.not_unwound += sample->is_32_bit && sample->stack.len;
        ids_reverse(frames->at, frames->len);
        event.stack = stack_of(frames);
        event.fields = buf_str(&s->fields);
    }
    return perf_add_sample(c, metric, &event, &s->health);
}

// In a sampled group, each member weighs what its counter has gained.
static bool hand_on_all(struct state *s, const struct perf_record *record,
                        struct perf_sample sample, struct str deferred) {
    const struct perf_header *h = &s->recording.header;
    if (!sample.counters.len)
        return hand_on(s, record, &sample, deferred);
    if (!vec_extend(&s->readings, h->id_attrs.len))
        return false;
    for (struct str rest = sample.counters; rest.len; rest = str_from(rest, sample.counter_size)) {
        struct cursor value_field = cursor_over(rest),
                      id_field = cursor_over(str_from(rest, sample.counter_id_offset));
        uint64_t value = cursor_u64(&value_field);
        uint32_t number = header_find_id(h, cursor_u64(&id_field));
        if (number == NO_ID || value <= s->readings.at[number])
            continue;
        struct perf_attr member = *sample.attr;
        member.name = h->attrs.at[h->id_attrs.at[number]].name;
        struct perf_sample counted = sample;
        counted.attr = &member;
        counted.period = value - s->readings.at[number];
        s->readings.at[number] = value;
        if (!hand_on(s, record, &counted, deferred))
            return false;
    }
    return true;
}

static bool release_waiting(struct state *s, struct waiting *waiting, struct str deferred) {
    struct cursor c = cursor_over(buf_str(&waiting->records));
    waiting->records.len = 0;
    while (c.rest.len) {
        struct perf_record record;
        struct perf_sample sample;
        cursor_read(&c, &record, sizeof record);
        record.body = cursor_bytes(&c, record.body.len);
        if (sample_parse(&s->recording.header, &record, &sample) &&
            !hand_on_all(s, &record, sample, deferred))
            return false;
    }
    return true;
}

static bool accept_sample(struct state *s, const struct perf_record *record,
                          const struct perf_sample *sample) {
    uint64_t cookie;
    if (!s->recording.damage.good++ && !choose_detail(s))
        return false;
    if (!chain_is_deferred(sample->chain, &cookie))
        return hand_on_all(s, record, *sample, STR(""));
    struct waiting *waiting =
        map_ensure(&s->waiting, STR_OBJECT(sample->event.tid), sizeof *waiting);
    if (!waiting || (waiting->cookie != cookie && !release_waiting(s, waiting, STR(""))))
        return false;
    waiting->cookie = cookie;
    buf_add(&waiting->records, STR_OBJECT(*record));
    buf_add(&waiting->records, record->body);
    return !waiting->records.failed;
}

static bool accept_deferred_chain(struct state *s, struct cursor c,
                                  const struct perf_sample *trailer) {
    struct waiting *waiting = map_find(&s->waiting, STR_OBJECT(trailer->event.tid));
    if (!waiting || waiting->cookie != cursor_u64(&c))
        return true;
    return release_waiting(s, waiting, cursor_array(&c, cursor_u64(&c), sizeof(uint64_t)));
}

static bool accept_record(struct state *s, const struct perf_record *record) {
    struct cursor c = cursor_over(record->body);
    struct perf_sample sample;
    bool sound = true;
    switch (record->type) {
    case RECORD_SAMPLE:
    case RECORD_DEFERRED_CHAIN:
        if (!(sound = sample_parse(&s->recording.header, record, &sample)))
            break;
        return record->type == RECORD_SAMPLE ? accept_sample(s, record, &sample)
                                             : accept_deferred_chain(s, c, &sample);
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        if (!(sound = sample_parse(&s->recording.header, record, &sample)))
            break;
        s->health.switches++;
        return identify(s, &sample.event) &&
               perf_add_switch(s->collector, sample.event, record->misc & MISC_SWITCH_OUT,
                               record->misc & MISC_PREEMPTED);
    case RECORD_LOST:
        cursor_u64(&c); // the event's id
        s->health.lost += cursor_u64(&c);
        break;
    case RECORD_TIME_CONV:
        cursor_read(&c, &s->resolver.jit.cycles, sizeof s->resolver.jit.cycles);
        break;
    case RECORD_LOST_SAMPLES:
        s->lost_samples += cursor_u64(&c);
        break;
    default:
        if (!machine_apply(&s->machine, record, &sound))
            return false;
    }
    return sound || damage_note(&s->recording.damage, record->place,
                                "a record is shorter than its fields, or belongs to no event");
}

static bool conclude(struct state *s) {
    struct collector *c = s->collector;
    for (struct waiting *waiting = NULL; (waiting = map_next(&s->waiting, waiting));)
        if (!release_waiting(s, waiting, STR("")))
            return false;
    if (!damage_report(&s->recording.damage, "copy or record the perf.data file again"))
        return false;
    binary_set_report(&s->machine.binaries, c->input_name, c->diag);
    jit_report(&s->resolver.jit, c->input_name, health_percent(&s->health, FRAME_UNKNOWN_JIT));
    s->health.frames[FRAME_KNOWN] += s->health.frames[FRAME_UNKNOWN_JIT];
    s->health.frames[FRAME_UNKNOWN_JIT] = 0; // jit_report knows more
    kernel_report(&s->resolver.kernel, c->input_name, c->diag);
    if (s->resolver.kernel.status != KERNEL_READ)
        s->health.frames[FRAME_UNKNOWN_KERNEL] = 0; // said just now
    if (s->resolver.arch)
        s->health.cut = 0;                                 // our unwinder has no such limit
    s->health.lost = MAX(s->health.lost, s->lost_samples); // perf may report one loss in both ways
    c->why_empty = "the recording has no samples; record for longer, or at a higher rate (-F)";
    health_report(&s->health, c);
    return !s->unprinted ||
           diag_loss(c->diag,
                     "%s: %" PRIu64 " tracepoint sample%s lack fields, as their format is missing "
                     "or damaged; let perf record finish",
                     c->input_name, s->unprinted, plural(s->unprinted));
}

static void release(struct state *s) {
    for (struct waiting *waiting = NULL; (waiting = map_next(&s->waiting, waiting));)
        buf_free(&waiting->records);
    map_free(&s->waiting);
    tracepoints_free(s->tracepoints);
    resolver_free(&s->resolver);
    machine_free(&s->machine);
    recording_close(&s->recording);
    vec_free(&s->readings);
    vec_free(&s->chain.frames);
    root_cache_free(&s->root);
    buf_free(&s->fields);
    free(s);
}

static bool accept_next(struct state *s) {
    struct perf_record record;
    if ((s->ended = !recording_next(&s->recording, &record)))
        return !s->recording.failed;
    if (!accept_record(s, &record) || !collector_pause_if_idle(s->collector, s->in))
        return false;
    // A runtime writes its code's names late, so a live recording has to end first.
    if (s->machine.has_jit && !s->recording.modified.tv_sec && !s->in->ended)
        input_peek(s->in, SIZE_MAX);
    return true;
}

// Records have to be followed in order, but meanwhile another thread merges their stacks.
static bool take_stacks(void *state, void *worker) {
    struct state *s = state;
    struct row_queue *queue = &s->collector->profile->queue, *taken = worker, empty = *taken;
    while (!s->ended && !s->failed && queue->frames.len < FRAMES_PER_PIECE)
        s->failed = !accept_next(s);
    *taken = *queue;
    *queue = empty;
    return taken->rows.len && !s->failed;
}

static bool merge_stacks(void *state, void *worker) {
    return profile_add_queue(((struct state *)state)->collector->profile, worker);
}

static void release_stacks(void *worker) {
    row_queue_free(worker);
}

static bool accept_all(struct state *s) {
    static const struct pipeline pipeline = {sizeof(struct row_queue), take_stacks, NULL,
                                             merge_stacks, release_stacks};
    struct collector *c = s->collector;
    c->profile->keeps_queue = true;
    // Beside unwinding, merging is too little work to pay for moving between processors.
    int threads = any_copies_stacks(&s->recording.header) ? 1 : MIN(c->options->threads, 2);
    bool ok = pipeline_run(&pipeline, s, threads);
    c->profile->keeps_queue = false;
    return ok && !s->failed;
}

static bool read_recording(struct input *in, struct collector *c) {
    struct state *s = calloc(1, sizeof *s);
    if (!s)
        return false;
    s->collector = c;
    s->in = in;
    bool ok = recording_open(&s->recording, in);
    s->machine = (struct machine){.header = &s->recording.header,
                                  .binaries.search = &c->options->search,
                                  .recorded = s->recording.modified};
    s->resolver.machine = &s->machine;
    s->resolver.options = c->options;
    s->resolver.names = &c->profile->names;
    s->resolver.diag = c->diag;
    s->resolver.jit =
        (struct jit){.options = c->options, .header = &s->recording.header, .diag = c->diag};
    ok = ok && accept_all(s) && conclude(s);
    release(s);
    return ok;
}

const struct reader perf_data_reader = {"perf.data", sniff, read_recording};
