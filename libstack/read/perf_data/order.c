// The first stage: follows the recorded machine through its records, and makes a job of each
// sample.
#include <sys/utsname.h>

#include "perf/side_records.h"
#include "read/perf_data/state.h"
#include "read/perf_payload.h"

// A piece is large enough for a thread to run well ahead while another loads symbols.
enum { JOBS_PER_PIECE = 1024, COPIED_PER_PIECE = 1 << 20, RECENT_SPACES = 4 };

// The samples of one thread whose user stacks are still to come: each a record, then its body.
struct waiting {
    uint64_t cookie;
    struct buf records;
};

// A piece that is being filled.
struct filling {
    struct perf_reader *reader;
    struct ordering *ordering;
    struct piece *piece;
};

static bool any_copies_stacks(const struct perf_header *header) {
    vec_each (attr, &header->attrs)
        if (attr->sample_type & SAMPLE_STACK_USER)
            return true;
    return false;
}

// A pipe describes itself in its first records, so this waits for the first sample.
static bool start_places(struct perf_reader *reader) {
    const struct perf_header *header = &reader->ordering.recording.header;
    const struct collector *c = reader->collector;
    struct utsname own = {0};
    uname(&own);
    const char *arch = header->arch ? header->arch : own.machine;
    bool unwinds = any_copies_stacks(header);
    struct place_settings settings = {
        .reading = collector_reading(c),
        .diag = collector_diag(c),
        .detail = {.inlined = collector_needs_inlines(c, unwinds),
                   .lines = collector_needs_lines(c)},
        .needs_addresses = collector_needs_addresses(c),
        .unwinds = unwinds,
        .arch = arch_named(arch),
        .kernel = header->kernel,
        .clock = jit_clock_of(&header->attrs.at[0], reader->ordering.cycles),
    };
    if (unwinds && !settings.arch)
        return diag_fail(
            settings.diag,
            "%s: only perf can unwind DWARF stacks from %s; run: perf script | stackcollapse",
            reader->in->name, arch);
    reader->tracing_data = header->tracing_data;
    reader->places = places_new(&settings);
    return reader->places != NULL;
}

// Returns the event of samples with this attr, as counted for `member`, or NULL on failure.
static const struct sampled_event *find_event(struct filling *f, const struct perf_attr *attr,
                                              const struct perf_attr *member) {
    const struct perf_attr *attrs = f->ordering->recording.header.attrs.at;
    const uint32_t key[] = {(uint32_t)(attr - attrs), (uint32_t)(member - attrs)};
    struct sampled_event *event = map_find(&f->ordering->events, STR_OBJECT(key));
    if (event)
        return event;
    event = map_push(&f->ordering->events, STR_OBJECT(key), sizeof *event);
    if (!event)
        return NULL;
    event->attr = *attr;
    event->attr.name = member->name;
    // sample_parse finds a sleep's chain in its raw data.
    if (attr_is_off_cpu(attr) && (attr->sample_type & SAMPLE_RAW))
        event->attr.sample_type |= SAMPLE_CALLCHAIN;

    struct perf_reader *reader = f->reader;
    pthread_mutex_lock(&reader->collector_lock);
    event->metric = perf_metric(reader->collector, member->name);
    if (event->metric != NO_ID)
        event->needs_stack = collector_needs_stack(reader->collector, event->metric);
    pthread_mutex_unlock(&reader->collector_lock);
    return event->metric == NO_ID ? NULL : event;
}

// Makes a snapshot last as long as the piece. Other threads read the memory around its count of
// holders, which makes that slow to change, so jobs share a recent hold.
static bool hold_space(struct piece *piece, struct space *space) {
    for (size_t back = 1; back <= MIN(piece->spaces.len, RECENT_SPACES); back++)
        if (piece->spaces.at[piece->spaces.len - back] == space)
            return true;
    if (!vec_push(&piece->spaces, space))
        return false;
    space_hold(space);
    return true;
}

// Adds a job for a sample, or with no event for a context switch.
static bool add_job(struct filling *f, const struct sampled_event *event,
                    const struct chain_source *source) {
    struct machine *machine = &f->ordering->machine;
    const struct event *who = &source->sample.event;
    const struct thread *thread = machine_thread(machine, (int32_t)who->pid, (int32_t)who->tid);
    if (!thread || !vec_reserve(&f->piece->jobs, 1))
        return false;
    bool is_in_user_mode = event && (source->misc & MISC_MODE) == MODE_USER;
    if (is_in_user_mode && !machine_finish_exec(machine, thread->process))
        return false;

    struct job *job = &f->piece->jobs.at[f->piece->jobs.len++];
    job->event = event;
    job->source = *source;
    job->source.sample.attr = event ? &event->attr : NULL;
    memcpy(job->comm, thread->comm, sizeof job->comm);
    if (!event || !event->needs_stack)
        return true;
    job->source.user = thread->process->space;
    job->source.kernel = machine->kernel;
    return hold_space(f->piece, thread->process->space) && hold_space(f->piece, machine->kernel);
}

// Returns where the last value of one of a sample's counters is kept, or NULL on failure.
static uint64_t *find_reading(struct ordering *ordering, const struct perf_sample *sample,
                              uint32_t number) {
    if (!attr_counts_per_thread(sample->attr)) {
        if (!vec_extend(&ordering->readings, (size_t)number + 1))
            return NULL;
        return &ordering->readings.at[number];
    }
    const struct event *who = &sample->event;
    struct thread *thread =
        machine_thread(&ordering->machine, (int32_t)who->pid, (int32_t)who->tid);
    if (!thread)
        return NULL;
    return map_ensure(&thread->readings, STR_OBJECT(number), sizeof(uint64_t));
}

// In a sampled group, each member weighs what its counter has gained.
static bool add_group(struct filling *f, struct chain_source source) {
    const struct perf_header *header = &f->ordering->recording.header;
    const struct perf_sample *sample = &source.sample;
    for (struct str rest = sample->counters; rest.len;
         rest = str_from(rest, sample->counter_size)) {
        struct cursor value_field = cursor_over(rest);
        struct cursor id_field = cursor_over(str_from(rest, sample->counter_id_offset));
        uint64_t value = cursor_u64(&value_field);
        uint32_t number = header_find_id(header, cursor_u64(&id_field));
        if (number == NO_ID)
            continue;
        uint64_t *reading = find_reading(f->ordering, sample, number);
        if (!reading)
            return false;
        // A thread's total falls only if its tid was reused, and the record of the fork was lost.
        if (value < *reading && attr_counts_per_thread(sample->attr))
            *reading = 0;
        if (value <= *reading)
            continue;
        source.sample.period = value - *reading;
        *reading = value;
        const struct perf_attr *member = &header->attrs.at[header->id_attrs.at[number]];
        const struct sampled_event *event = find_event(f, sample->attr, member);
        if (!event || !add_job(f, event, &source))
            return false;
    }
    return true;
}

static bool add_sample(struct filling *f, const struct chain_source *source) {
    const struct perf_sample *sample = &source->sample;
    if (sample->counters.len)
        return add_group(f, *source);
    const struct sampled_event *event = find_event(f, sample->attr, sample->attr);
    return event && add_job(f, event, source);
}

// Moves bytes that are about to be overwritten into the piece.
static bool keep_bytes(struct filling *f, struct str *bytes) {
    if (!bytes->len || recording_keeps(&f->ordering->recording, *bytes))
        return true;
    bytes->ptr = arena_copy(&f->piece->records, *bytes);
    return bytes->ptr != NULL;
}

// Keeps those parts of a sample that the later stages read.
static bool keep_sample(struct filling *f, struct perf_sample *sample) {
    return keep_bytes(f, &sample->chain) && keep_bytes(f, &sample->raw) &&
           keep_bytes(f, &sample->registers) && keep_bytes(f, &sample->stack);
}

static bool release_waiting(struct filling *f, struct waiting *waiting, struct str deferred) {
    if (!keep_bytes(f, &deferred))
        return false;
    struct cursor records = cursor_over(buf_str(&waiting->records));
    waiting->records.len = 0;
    while (records.rest.len) {
        struct perf_record record;
        cursor_read(&records, &record, sizeof record);
        record.body = cursor_bytes(&records, record.body.len);
        struct chain_source source = {.misc = record.misc, .deferred = deferred};
        if (!sample_parse(&f->ordering->recording.header, &record, &source.sample))
            continue;
        if (!keep_sample(f, &source.sample) || !add_sample(f, &source))
            return false;
    }
    return true;
}

static bool release_all_waiting(struct filling *f) {
    struct waiting *waiting = map_next(&f->ordering->waiting, NULL);
    while (waiting) {
        if (!release_waiting(f, waiting, STR("")))
            return false;
        waiting = map_next(&f->ordering->waiting, waiting);
    }
    return true;
}

static bool await_user_stack(struct filling *f, const struct perf_record *record, int64_t tid,
                             uint64_t cookie) {
    struct waiting *waiting = map_ensure(&f->ordering->waiting, STR_OBJECT(tid), sizeof *waiting);
    if (!waiting)
        return false;
    if (waiting->cookie != cookie && !release_waiting(f, waiting, STR("")))
        return false;
    waiting->cookie = cookie;
    buf_add(&waiting->records, STR_OBJECT(*record));
    buf_add(&waiting->records, record->body);
    return !waiting->records.failed;
}

static bool accept_sample(struct filling *f, const struct perf_record *record,
                          struct chain_source *source) {
    f->ordering->recording.damage.good++;
    if (!f->reader->places && !start_places(f->reader))
        return false;
    uint64_t cookie;
    if (chain_is_deferred(source->sample.chain, &cookie))
        return await_user_stack(f, record, source->sample.event.tid, cookie);
    return keep_sample(f, &source->sample) && add_sample(f, source);
}

static bool accept_deferred_chain(struct filling *f, const struct perf_record *record,
                                  int64_t tid) {
    struct cursor c = cursor_over(record->body);
    uint64_t cookie = cursor_u64(&c);
    uint64_t count = cursor_u64(&c);
    struct waiting *waiting = map_find(&f->ordering->waiting, STR_OBJECT(tid));
    if (!waiting || waiting->cookie != cookie)
        return true;
    return release_waiting(f, waiting, cursor_array(&c, count, sizeof(uint64_t)));
}

static bool note_damage(struct filling *f, const struct perf_record *record) {
    return damage_note(&f->ordering->recording.damage, record->place,
                       "a record is shorter than its fields, or belongs to no event");
}

// Takes a record that belongs to one thread at one moment.
static bool accept_of_thread(struct filling *f, const struct perf_record *record) {
    struct chain_source source = {.misc = record->misc};
    if (!sample_parse(&f->ordering->recording.header, record, &source.sample))
        return note_damage(f, record);
    if (record->type == RECORD_SAMPLE)
        return accept_sample(f, record, &source);
    if (record->type == RECORD_DEFERRED_CHAIN)
        return accept_deferred_chain(f, record, source.sample.event.tid);
    return add_job(f, NULL, &source);
}

static bool accept_record(struct filling *f, const struct perf_record *record) {
    struct ordering *ordering = f->ordering;
    struct cursor c = cursor_over(record->body);
    switch (record->type) {
    case RECORD_SAMPLE:
    case RECORD_DEFERRED_CHAIN:
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        return accept_of_thread(f, record);
    case RECORD_LOST:
        cursor_u64(&c); // the event's id
        ordering->lost_events += cursor_u64(&c);
        return true;
    case RECORD_LOST_SAMPLES:
        ordering->lost_samples += cursor_u64(&c);
        return true;
    case RECORD_TIME_CONV:
        cursor_read(&c, &ordering->cycles, sizeof ordering->cycles);
        return true;
    default:
        break;
    }
    enum record_outcome outcome = side_record_apply(&ordering->machine, record);
    if (outcome == RECORD_DAMAGED)
        return note_damage(f, record);
    return outcome == RECORD_APPLIED;
}

static bool accept_next(struct filling *f) {
    struct ordering *ordering = f->ordering;
    struct perf_record record;
    enum stream_result status = recording_next(&ordering->recording, &record);
    if (status == STREAM_FAILED)
        return false;
    if (status == STREAM_END) {
        ordering->ended = true;
        return release_all_waiting(f);
    }
    if (!accept_record(f, &record))
        return false;
    // A runtime writes its code's names late, so a live recording has to end first.
    bool is_live = !ordering->recording.modified.tv_sec && !f->reader->in->ended;
    if (is_live && ordering->machine.has_jit)
        input_peek(f->reader->in, SIZE_MAX);
    return true;
}

static bool is_ready(const struct filling *f) {
    const struct piece *piece = f->piece;
    if (piece->jobs.len >= JOBS_PER_PIECE || piece->records.total >= COPIED_PER_PIECE)
        return true;
    // What has come from a live recording goes on before we wait for more.
    return piece->jobs.len && recording_may_wait(&f->ordering->recording);
}

void order_empty_piece(struct piece *piece) {
    vec_each (space, &piece->spaces)
        space_release(*space);
    piece->spaces.len = 0;
    piece->jobs.len = 0;
    piece->places.len = 0;
    arena_free(&piece->records);
}

void order_fill_piece(struct perf_reader *reader, struct piece *piece) {
    struct ordering *ordering = &reader->ordering;
    struct filling filling = {reader, ordering, piece};
    order_empty_piece(piece);
    while (!ordering->ended && !ordering->failed && !is_ready(&filling))
        ordering->failed = !accept_next(&filling);
    piece->known_places = reader->places;
}

void ordering_free(struct ordering *ordering) {
    struct waiting *waiting = map_next(&ordering->waiting, NULL);
    while (waiting) {
        buf_free(&waiting->records);
        waiting = map_next(&ordering->waiting, waiting);
    }
    map_free(&ordering->waiting);
    map_free(&ordering->events);
    vec_free(&ordering->readings);
    machine_free(&ordering->machine);
    recording_close(&ordering->recording);
}
