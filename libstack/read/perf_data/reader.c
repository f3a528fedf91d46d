// perf.data: runs the stages that state.h describes, and reports on the recording's health.
#include "read/reader.h"
#include "base/pipeline.h"
#include "perf/jit_files.h"
#include "read/perf_data/state.h"

static bool take_piece(void *shared, void *worker) {
    struct perf_reader *reader = shared;
    struct piece *piece = worker;
    order_fill_piece(reader, piece);
    return piece->jobs.len && !reader->ordering.failed;
}

static bool unwind_piece(const void *shared, void *worker) {
    const struct perf_reader *reader = shared;
    struct piece *piece = worker;
    struct resolver *resolver = resolvers_own(reader->resolvers, piece->known_places);
    if (!resolver)
        return false;
    vec_each (job, &piece->jobs) {
        job->chain = (struct chain_result){0};
        if (!job->event || !job->event->needs_stack)
            continue;
        if (!chain_build(resolver, &job->source, &piece->places, &job->chain))
            return false;
    }
    return resolver_describe_new(resolver);
}

static bool commit_piece(void *shared, void *worker) {
    return hand_on_piece(shared, worker);
}

// Names have to wait while another thread reads a binary's symbols, but unwinding can go on.
static bool would_wait(const void *worker) {
    const struct piece *piece = worker;
    return piece->known_places && piece->known_places->objects_loading > 0;
}

static void release_piece(void *worker) {
    struct piece *piece = worker;
    order_empty_piece(piece);
    vec_free(&piece->jobs);
    vec_free(&piece->spaces);
    vec_free(&piece->places);
}

// The JIT's and the kernel's reports know more of their unknown frames than the health's does.
static void report_places(struct perf_reader *reader, struct health *health) {
    const struct places *places = reader->places;
    jit_report_owners(&places->jit, reader->in->name);
    jit_report(&places->jit, reader->in->name, health_percent(health, FRAME_UNKNOWN_JIT));
    health->frames[FRAME_KNOWN] += health->frames[FRAME_UNKNOWN_JIT];
    health->frames[FRAME_UNKNOWN_JIT] = 0;

    kernel_report(&places->kernel, reader->in->name, reader->in->diag);
    if (places->kernel.status != KERNEL_READ)
        health->frames[FRAME_UNKNOWN_KERNEL] = 0;

    // Our unwinder does not stop at the kernel's limit on frames.
    if (places->settings.unwinds)
        health->cut = 0;
}

static bool conclude(struct perf_reader *reader) {
    const struct ordering *ordering = &reader->ordering;
    struct health *health = &reader->naming.health;
    const struct input *in = reader->in;
    if (!damage_report(&ordering->recording.damage, "copy or record the perf.data file again"))
        return false;
    binary_set_report(&ordering->machine.binaries, PROFILER_PERF, in->name, in->diag);
    if (reader->places)
        report_places(reader, health);
    // perf may report one loss in both ways.
    health->lost = MAX(ordering->lost_events, ordering->lost_samples);
    collector_explain_empty(
        reader->collector,
        "the recording has no samples; record for longer, or at a higher rate (-F)");
    health_report(health, reader->collector);

    uint64_t unprinted = reader->naming.unprinted;
    if (!unprinted)
        return true;
    return diag_loss(in->diag,
                     "%s: %" PRIu64 " tracepoint sample%s lack fields, as their format is missing "
                     "or damaged; let perf record finish",
                     in->name, unprinted, plural(unprinted));
}

static bool read_all(struct perf_reader *reader) {
    static const struct pipeline stages = {.worker_size = sizeof(struct piece),
                                           .take = take_piece,
                                           .work = unwind_piece,
                                           .commit = commit_piece,
                                           .release = release_piece,
                                           .would_wait = would_wait};
    const struct reading_options *options = collector_reading(reader->collector);
    struct ordering *ordering = &reader->ordering;
    struct recording *recording = &ordering->recording;
    if (!recording_open(recording, reader->in))
        return false;
    if (!machine_init(&ordering->machine, &recording->header, &options->search,
                      recording->modified))
        return false;
    if (!pipeline_run(&stages, reader, options->threads) || ordering->failed)
        return false;
    return conclude(reader);
}

static bool read_recording(struct input *in, struct collector *collector) {
    struct resolvers resolvers = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct perf_reader reader = {.in = in,
                                 .collector = collector,
                                 .collector_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .resolvers = &resolvers};
    struct binary_set *kept = collector_reading(collector)->kept_binaries;
    if (kept) {
        binary_set_free(kept);
        *kept = (struct binary_set){0};
    }
    bool ok = read_all(&reader);
    if (kept) {
        *kept = reader.ordering.machine.binaries;
        reader.ordering.machine.binaries = (struct binary_set){0};
    }
    naming_free(&reader.naming);
    resolvers_free(&resolvers);
    places_free(reader.places);
    ordering_free(&reader.ordering);
    pthread_mutex_destroy(&reader.collector_lock);
    return ok;
}

const struct reader perf_data_reader = {.read = read_recording};
