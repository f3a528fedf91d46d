// Chrome trace JSON, for Perfetto. It draws spans, whose only weight is their length. Timed samples
// that weigh something else become instants, and the trace's table of samples has their weights.
#include "base/time_units.h"
#include "syntax/json.h"
#include "write/track.h"

struct trace {
    const struct export_job *job;
    struct buf *text; // the output's buffer
    struct tracks tracks;
    struct buf owner;   // the pid and tid of the current track, as members of an object
    struct buf scratch; // a text that is yet to be quoted
    bool has_item;      // whether the array or object that is being written needs a comma

    struct intern nodes; // of the call tree; each key is a parent, or NO_ID, and a name
    id_vec sample_nodes; // of each sample, track by track
};

static void start_item(struct trace *t) {
    if (t->has_item)
        buf_char(t->text, ',');
    buf_char(t->text, '\n');
    t->has_item = true;
}

// Ends one array or object, and starts the next.
static void start_member(struct trace *t, const char *text) {
    buf_text(t->text, text);
    t->has_item = false;
}

// Starts an object with the current track's ids and a time.
static void start_timed_item(struct trace *t, int64_t ns) {
    start_item(t);
    buf_char(t->text, '{');
    buf_add(t->text, buf_str(&t->owner));
    buf_text(t->text, ",\"ts\":");
    weight_format(t->text, ns * (WEIGHT_ONE / NS_PER_US));
}

// Threads that are known only by name get ids above any that Linux gives.
static bool set_owner(struct trace *t, const struct track *track) {
    const int64_t first_spare_tid = 10000000;
    const struct sample_thread *thread = &t->job->log->threads.at[track->thread];
    t->owner.len = 0;
    buf_printf(&t->owner, "\"pid\":%" PRId64, (thread->has & HAS_PID) ? thread->pid : 0);
    if (thread->has & HAS_TID)
        buf_printf(&t->owner, ",\"tid\":%" PRId64, thread->tid);
    else if (thread->has & HAS_COMM)
        buf_printf(&t->owner, ",\"tid\":%" PRId64, first_spare_tid + track->thread);
    return !t->owner.failed;
}

// Sets `root` to the frame that has a thread's name, or to NO_ID. It may have _ for each space.
static bool find_root(struct trace *t, struct str comm, uint32_t *root) {
    *root = intern_find(&t->job->profile->names, comm);
    if (*root != NO_ID)
        return true;
    buf_set(&t->scratch, comm);
    for (size_t i = 0; i < t->scratch.len; i++)
        if (t->scratch.ptr[i] == ' ')
            t->scratch.ptr[i] = '_';
    *root = intern_find(&t->job->profile->names, buf_str(&t->scratch));
    return !t->scratch.failed;
}

// Names a track's thread. Sets `root` to the frame that would repeat that name, or to NO_ID.
static bool start_track(struct trace *t, const struct track *track, uint32_t *root) {
    struct str name = t->job->log->threads.at[track->thread].comm;
    *root = NO_ID;
    if (!set_owner(t, track))
        return false;
    if (!name.len)
        return true;
    if (!find_root(t, name, root))
        return false;
    // The thread stands in for the frame, and so takes its spelling.
    if (*root != NO_ID)
        name = profile_name(t->job->profile, *root);
    start_timed_item(t, 0);
    buf_text(t->text, ",\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":");
    json_quote(t->text, name);
    buf_text(t->text, "}}");
    return true;
}

static bool write_edge(void *context, const struct span_edge *edge) {
    struct trace *t = context;
    start_timed_item(t, edge->time);
    if (edge->begins) {
        buf_text(t->text, ",\"ph\":\"B\",\"name\":");
        json_quote(t->text, profile_name(t->job->profile, edge->name));
    } else {
        buf_text(t->text, ",\"ph\":\"E\"");
    }
    buf_char(t->text, '}');
    return output_spill(t->job->out);
}

static bool write_spans(struct trace *t, int64_t factor, bool uses_times) {
    struct span_walk walk = {.job = t->job,
                             .factor = factor,
                             .uses_times = uses_times,
                             .visit = write_edge,
                             .context = t};
    vec_each (track, &t->tracks.list)
        if (!start_track(t, track, &walk.hidden_root) || !span_walk_track(&walk, track))
            return false;
    span_walk_report(&walk);
    buf_text(t->text, "\n]}\n");
    return true;
}

// Without times, the spans lie end to end.
static bool write_untimed(struct trace *t, const struct weight_survey *survey) {
    struct diag *diag = t->job->diag;
    if (survey->has_negative)
        return diag_fail(diag, "a span cannot have a negative weight; use --to pprof");
    const struct time_unit *unit = export_time_unit(t->job);
    int64_t natural_factor = unit ? unit->ns : 1;
    int64_t factor = MAX(natural_factor, survey->scale);
    if (!survey_fits(survey, factor, LAST_SPAN_TIME))
        return diag_fail(diag, "the weights add up to more than a trace can hold; make them "
                               "smaller with stackweight --by, or use --to speedscope");
    if (factor != natural_factor) {
        if (!diag_loss(diag,
                       "a trace holds only whole ns, so the weights are multiplied by %" PRId64
                       "; --to speedscope keeps fractions",
                       factor / natural_factor))
            return false;
    } else if (!unit) {
        diag_warn(diag, "a trace shows only time, so a weight of 1 lasts 1 ns");
    }
    return write_spans(t, factor, false);
}

static bool write_instant(struct trace *t, const struct sample *sample) {
    const struct profile *profile = t->job->profile;
    struct stack stack = sample_log_stack(t->job->log, sample);
    t->scratch.len = 0;
    stack_format(&t->scratch, &profile->names, stack);
    if (t->scratch.failed)
        return false;
    start_timed_item(t, sample->time);
    buf_text(t->text, ",\"ph\":\"i\",\"s\":\"t\",\"name\":");
    json_quote(t->text, profile_name(profile, stack_leaf(stack)));
    buf_text(t->text, ",\"args\":{\"weight\":");
    weight_format(t->text, export_weight(t->job, sample));
    buf_text(t->text, ",\"stack\":");
    json_quote(t->text, buf_str(&t->scratch));
    buf_text(t->text, "}}");
    return output_spill(t->job->out);
}

// Returns the node of a stack's leaf, or NO_ID if memory runs out.
static uint32_t find_node(struct trace *t, struct stack stack, uint32_t hidden_root) {
    bool hides_root = stack.depth > 1 && stack.frames[0] == hidden_root;
    uint32_t node = NO_ID;
    for (size_t i = hides_root ? 1 : 0; i < stack.depth; i++) {
        const uint32_t key[] = {node, stack.frames[i]};
        node = intern_add(&t->nodes, STR_OBJECT(key));
        if (node == NO_ID)
            break;
    }
    return node;
}

static bool write_instants(struct trace *t, const struct track *track) {
    uint32_t hidden_root;
    if (!start_track(t, track, &hidden_root))
        return false;
    for (size_t i = 0; i < track->count; i++) {
        const struct sample *sample = track_sample(track, t->job->log, i);
        uint32_t node = find_node(t, sample_log_stack(t->job->log, sample), hidden_root);
        if (node == NO_ID || !vec_push(&t->sample_nodes, node) || !write_instant(t, sample))
            return false;
    }
    return true;
}

static bool write_nodes(struct trace *t) {
    for (size_t id = 0; id < intern_count(&t->nodes); id++) {
        const uint32_t *key = (const void *)intern_key(&t->nodes, id).ptr;
        start_item(t);
        buf_printf(t->text, "\"%zu\":{\"name\":", id);
        json_quote(t->text, profile_name(t->job->profile, key[1]));
        if (key[0] != NO_ID)
            buf_printf(t->text, ",\"parent\":\"%" PRIu32 "\"", key[0]);
        buf_char(t->text, '}');
        if (!output_spill(t->job->out))
            return false;
    }
    return true;
}

static bool write_sample_table(struct trace *t) {
    const struct sample_log *log = t->job->log;
    const uint32_t *node = t->sample_nodes.at;
    vec_each (track, &t->tracks.list) {
        if (!set_owner(t, track))
            return false;
        for (size_t i = 0; i < track->count; i++) {
            const struct sample *sample = track_sample(track, log, i);
            start_timed_item(t, sample->time);
            buf_text(t->text, ",\"name\":");
            json_quote(t->text, buf_str(&log->event_name));
            buf_printf(t->text, ",\"sf\":\"%" PRIu32 "\",\"weight\":", *node++);
            weight_format(t->text, export_weight(t->job, sample));
            buf_char(t->text, '}');
            if (!output_spill(t->job->out))
                return false;
        }
    }
    return true;
}

static bool write_samples(struct trace *t) {
    diag_warn(t->job->diag, "these weights are no lengths of time in whole ns, so each sample "
                            "is an instant; for a flame chart, use --to speedscope");
    vec_each (track, &t->tracks.list)
        if (!write_instants(t, track))
            return false;
    start_member(t, "\n],\"stackFrames\":{");
    if (!write_nodes(t))
        return false;
    start_member(t, "\n},\"samples\":[");
    if (!write_sample_table(t))
        return false;
    buf_text(t->text, "\n]}\n");
    return true;
}

static bool write_trace(struct trace *t) {
    const struct export_job *job = t->job;
    if (!export_check_times(job) || !export_check_utf8(job))
        return false;
    if (!tracks_find(&t->tracks, job->log))
        return false;
    start_member(t, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    struct weight_survey survey = export_survey(job);
    if (!sample_log_is_timed(job->log))
        return write_untimed(t, &survey);
    if (samples_are_spans(job, &survey))
        return write_spans(t, export_time_unit(job)->ns, true);
    return write_samples(t);
}

static bool write_chrome(const struct export_job *job) {
    struct trace t = {.job = job, .text = &job->out->buf};
    bool ok = write_trace(&t);
    tracks_free(&t.tracks);
    buf_free(&t.owner);
    buf_free(&t.scratch);
    intern_free(&t.nodes);
    vec_free(&t.sample_nodes);
    return ok;
}

const struct writer chrome_writer = {.name = "chrome", .write = write_chrome};
