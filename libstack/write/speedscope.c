// speedscope's JSON, with a profile for each thread. Only an evented profile has a clock, so
// samples that are stretches of time are written as one, and all others as a sampled profile.
#include "syntax/json.h"
#include "write/track.h"

// speedscope reads numbers as doubles, which are exact up to here.
#define LARGEST_EXACT ((int64_t)1 << 53)

struct document {
    const struct export_job *job;
    struct buf *text; // the output's buffer
    struct tracks tracks;
    struct buf title;      // of the current profile
    struct span_walk walk; // for evented profiles
    bool has_event;        // whether the current one has any yet
};

// Starts an array's element on a line of its own.
static void start_line(struct buf *text, bool is_first) {
    if (!is_first)
        buf_char(text, ',');
    buf_char(text, '\n');
}

// A frame's index is the id of its name.
static bool write_frames(struct document *d) {
    const struct profile *profile = d->job->profile;
    for (size_t id = 0; id < intern_count(&profile->names); id++) {
        struct frame frame = frame_of_name(profile_name(profile, id));
        start_line(d->text, id == 0);
        buf_text(d->text, "{\"name\":");
        json_quote(d->text, frame.function);
        if (frame.file.len) {
            buf_text(d->text, ",\"file\":");
            json_quote(d->text, frame.file);
            buf_printf(d->text, ",\"line\":%" PRIu64, frame.line);
        }
        buf_char(d->text, '}');
        if (!output_spill(d->job->out))
            return false;
    }
    return true;
}

// Appends a title such as "app (pid 12, tid 13)".
static void format_title(struct buf *title, const struct sample_thread *thread, const char *unit) {
    if (thread->comm.len)
        buf_add(title, thread->comm);
    else if (thread->has & (HAS_PID | HAS_TID))
        buf_text(title, "thread");
    else
        buf_text(title, unit ? unit : "profile");

    if ((thread->has & HAS_PID) && (thread->has & HAS_TID))
        buf_printf(title, " (pid %" PRId64 ", tid %" PRId64 ")", thread->pid, thread->tid);
    else if (thread->has & HAS_PID)
        buf_printf(title, " (pid %" PRId64 ")", thread->pid);
    else if (thread->has & HAS_TID)
        buf_printf(title, " (tid %" PRId64 ")", thread->tid);
}

static bool start_profile(struct document *d, const struct track *track, const char *type,
                          const char *unit) {
    const struct export_job *job = d->job;
    d->title.len = 0;
    format_title(&d->title, &job->log->threads.at[track->thread], job->profile->header.unit);
    start_line(d->text, track == d->tracks.list.at);
    buf_printf(d->text, "{\"type\":\"%s\",\"unit\":\"%s\",\"name\":", type, unit);
    json_quote(d->text, buf_str(&d->title));
    return !d->title.failed;
}

static bool write_edge(void *context, const struct span_edge *edge) {
    struct document *d = context;
    start_line(d->text, !d->has_event);
    d->has_event = true;
    buf_text(d->text, edge->begins ? "{\"type\":\"O\",\"frame\":" : "{\"type\":\"C\",\"frame\":");
    buf_u64(d->text, edge->name);
    buf_text(d->text, ",\"at\":");
    buf_i64(d->text, edge->time);
    buf_char(d->text, '}');
    return output_spill(d->job->out);
}

// All threads start at the first sample of any, so that their clocks agree.
static bool write_evented(struct document *d) {
    const struct export_job *job = d->job;
    int64_t start = track_sample(&d->tracks.list.at[0], job->log, 0)->time;
    d->walk = (struct span_walk){.job = job,
                                 .factor = export_time_unit(job)->ns,
                                 .uses_times = true,
                                 .hidden_root = NO_ID,
                                 .visit = write_edge,
                                 .context = d};
    // Times since 1970 would lose their last digits.
    if (start > LARGEST_EXACT / 2) {
        d->walk.origin = start;
        start = 0;
    }
    vec_each (track, &d->tracks.list) {
        if (!start_profile(d, track, "evented", "nanoseconds"))
            return false;
        buf_printf(d->text, ",\"startValue\":%" PRId64 ",\"events\":[", start);
        d->has_event = false;
        if (!span_walk_track(&d->walk, track))
            return false;
        buf_printf(d->text, "\n],\"endValue\":%" PRId64 "}", MAX(start, d->walk.end));
    }
    span_walk_report(&d->walk);
    return true;
}

static bool write_stacks(struct document *d, const struct track *track) {
    const struct sample_log *log = d->job->log;
    for (size_t i = 0; i < track->count; i++) {
        struct stack stack = sample_log_stack(log, track_sample(track, log, i));
        start_line(d->text, i == 0);
        for (size_t depth = 0; depth < stack.depth; depth++) {
            buf_char(d->text, depth ? ',' : '[');
            buf_u64(d->text, stack.frames[depth]);
        }
        buf_char(d->text, ']');
        if (!output_spill(d->job->out))
            return false;
    }
    return true;
}

static bool write_weights(struct document *d, const struct track *track) {
    weight_t total = 0;
    for (size_t i = 0; i < track->count; i++) {
        weight_t weight = export_weight(d->job, track_sample(track, d->job->log, i));
        weight_add(&total, weight);
        start_line(d->text, i == 0);
        weight_format(d->text, weight);
        if (!output_spill(d->job->out))
            return false;
    }
    buf_text(d->text, "\n],\"endValue\":");
    weight_format(d->text, total);
    buf_char(d->text, '}');
    return true;
}

static const char *unit_name(const struct export_job *job) {
    const struct time_unit *unit = export_time_unit(job);
    if (unit)
        return unit->long_name;
    if (str_is(str_of(job->profile->header.unit), "bytes"))
        return "bytes";
    return "none";
}

static bool write_sampled(struct document *d) {
    vec_each (track, &d->tracks.list) {
        if (!start_profile(d, track, "sampled", unit_name(d->job)))
            return false;
        buf_text(d->text, ",\"startValue\":0,\"samples\":[");
        if (!write_stacks(d, track))
            return false;
        buf_text(d->text, "\n],\"weights\":[");
        if (!write_weights(d, track))
            return false;
    }
    return true;
}

static bool check_weights(const struct export_job *job, const struct weight_survey *survey) {
    if (survey->has_negative)
        return diag_fail(job->diag, "speedscope refuses negative weights; sum events with "
                                    "stackcollapse first, or use --to pprof");
    if (!weight_fits(survey->size))
        return diag_fail(job->diag, "the weights add up to more than " WEIGHT_LIMIT_TEXT
                                    "; make them smaller with stackweight --by");
    if (!survey_fits(survey, 1, LARGEST_EXACT))
        diag_warn(job->diag, "the file has exact weights, but speedscope rounds above 2^53");
    return true;
}

static bool write_document(struct document *d) {
    const struct export_job *job = d->job;
    struct weight_survey survey = export_survey(job);
    if (!check_weights(job, &survey) || !export_check_times(job))
        return false;
    if (!export_check_utf8(job) || !tracks_find(&d->tracks, job->log))
        return false;

    buf_text(d->text, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",");
    buf_text(d->text, "\"exporter\":");
    json_quote(d->text, str_of(job->producer));
    buf_text(d->text, ",\"shared\":{\"frames\":[");
    if (!write_frames(d))
        return false;
    buf_text(d->text, "\n]},\"profiles\":[");
    bool ok = samples_are_spans(job, &survey) ? write_evented(d) : write_sampled(d);
    buf_text(d->text, "\n]}\n");
    return ok;
}

static bool write_speedscope(const struct export_job *job) {
    struct document d = {.job = job, .text = &job->out->buf};
    bool ok = write_document(&d);
    tracks_free(&d.tracks);
    buf_free(&d.title);
    return ok;
}

const struct writer speedscope_writer = {.name = "speedscope", .write = write_speedscope};
