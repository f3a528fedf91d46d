// perf.data: follows the recorded machine through its records, and hands on each sample.
#include <sys/utsname.h>

#include "collect/health.h"
#include "perf/chain.h"
#include "perf/recording.h"
#include "perf/tracepoint.h"
#include "read/perf_payload.h"
#include "read/reader.h"

// The samples of one thread whose user stacks are still to come: each a record, then its body.
struct waiting {
    uint64_t cookie;
    struct buf records;
};

struct state {
    struct collector *collector;
    struct input *in;
    struct recording recording;
    struct machine machine;
    struct resolver resolver;
    struct tracepoints *tracepoints;
    struct map waiting;     // by tid
    VEC(uint64_t) readings; // by event id: a counter's last value
    struct chain chain;
    struct buf fields;
    struct health health;
    uint64_t lost_samples, unprinted;
};

static bool any_copies_stacks(const struct perf_header *h) {
    bool found = false;
    vec_each (attr, &h->attrs)
        found |= (attr->sample_type & SAMPLE_STACK_USER) != 0;
    return found;
}

// A pipe describes itself in its first records, so this waits for the first sample.
static bool choose_detail(struct state *s) {
    const struct perf_header *h = &s->recording.header;
    bool copies_stacks = any_copies_stacks(h);
    s->resolver.detail =
        (struct detail){.inlined = collector_needs_inlines(s->collector, copies_stacks),
                        .lines = collector_needs_lines(s->collector)};
    struct utsname own = {0};
    uname(&own);
    const char *arch = h->arch ? h->arch : own.machine;
    return !copies_stacks || (s->resolver.arch = arch_named(arch)) ||
           diag_fail(
               collector_diag(s->collector),
               "%s: only perf can unwind DWARF stacks from %s; run: perf script | stackcollapse",
               collector_input_name(s->collector), arch);
}

static bool set_fields(struct state *s, const struct perf_sample *sample) {
    struct str text;
    s->fields.len = 0;
    if (!collector_needs_fields(s->collector) || sample->attr->type != TYPE_TRACEPOINT)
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
    uint32_t metric = perf_metric(c, sample->attr->name);
    if (!thread || metric == NO_ID)
        return false;
    if ((record->misc & MISC_MODE) == MODE_USER)
        machine_finish_exec(&s->machine, thread->process);
    event.name = sample->attr->name;
    event.weight = MAX(sample->period, 1) * WEIGHT_ONE;
    event.has |= HAS_WEIGHT;
    if (collector_needs_stack(c, metric)) {
        id_vec *frames = &s->chain.frames;
        if (!chain_build(&s->chain, &s->resolver, thread->process, sample, record->misc,
                         deferred) ||
            !set_fields(s, sample) || !collector_push_thread(c, frames, &event))
            return false;
        s->health.max_stack = sample->attr->max_stack;
        health_count(&s->health, s->chain.classes, sample->attr->sample_type & SAMPLE_CALLCHAIN);
        s->health.cut_by_copy += s->chain.cut_by_copy;
        s->health.not_unwound += sample->is_32_bit && sample->stack.len;
        ids_reverse(frames->at, frames->len);
        event.stack = stack_of(frames);
        event.fields = buf_str(&s->fields);
    }
    return perf_add_sample(c, metric, &event);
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
    binary_set_report(&s->machine.binaries, collector_input_name(c), collector_diag(c));
    jit_report(&s->resolver.jit, collector_input_name(c),
               health_percent(&s->health, FRAME_UNKNOWN_JIT));
    s->health.frames[FRAME_KNOWN] += s->health.frames[FRAME_UNKNOWN_JIT];
    s->health.frames[FRAME_UNKNOWN_JIT] = 0; // jit_report knows more
    kernel_report(&s->resolver.kernel, collector_input_name(c), collector_diag(c));
    if (s->resolver.kernel.status != KERNEL_READ)
        s->health.frames[FRAME_UNKNOWN_KERNEL] = 0; // said just now
    if (s->resolver.arch)
        s->health.cut = 0;                                 // our unwinder has no such limit
    s->health.lost = MAX(s->health.lost, s->lost_samples); // perf may report one loss in both ways
    collector_explain_empty(
        c, "the recording has no samples; record for longer, or at a higher rate (-F)");
    health_report(&s->health, c);
    return !s->unprinted ||
           diag_loss(collector_diag(c),
                     "%s: %" PRIu64 " tracepoint sample%s lack fields, as their format is missing "
                     "or damaged; let perf record finish",
                     collector_input_name(c), s->unprinted, plural(s->unprinted));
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
    buf_free(&s->fields);
    free(s);
}

static bool accept_next(void *state, bool *ended) {
    struct state *s = state;
    struct perf_record record;
    *ended = !recording_next(&s->recording, &record);
    if (*ended)
        return !s->recording.failed;
    if (!accept_record(s, &record) || !collector_pause_if_idle(s->collector, s->in))
        return false;
    // A runtime writes its code's names late, so a live recording has to end first.
    if (s->machine.has_jit && !s->recording.modified.tv_sec && !s->in->ended)
        input_peek(s->in, SIZE_MAX);
    return true;
}

static bool accept_all(struct state *s) {
    int threads = collector_reading(s->collector)->threads;
    // Beside unwinding, merging is too little work to pay for moving between processors.
    if (any_copies_stacks(&s->recording.header))
        threads = 1;
    return collector_run_steps(s->collector, accept_next, s, threads);
}

static bool read_recording(struct input *in, struct collector *c) {
    struct state *s = calloc(1, sizeof *s);
    if (!s)
        return false;
    s->collector = c;
    s->in = in;
    bool ok = recording_open(&s->recording, in);
    s->machine = (struct machine){.header = &s->recording.header,
                                  .binaries.search = &collector_reading(c)->search,
                                  .recorded = s->recording.modified};
    s->resolver.machine = &s->machine;
    s->resolver.collector = c;
    s->resolver.diag = collector_diag(c);
    s->resolver.jit = (struct jit){.options = collector_reading(c),
                                   .needs_lines = collector_needs_lines(c),
                                   .header = &s->recording.header,
                                   .diag = collector_diag(c)};
    ok = ok && accept_all(s) && conclude(s);
    release(s);
    return ok;
}

const struct reader perf_data_reader = {.read = read_recording};
