// The part of tool.h that opens a tool's files and reads them.
#include <assert.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "common/signals.h"
#include "common/tool.h"
#include "model/event_detect.h"
#include "model/event_sum.h"

static bool is_standard_input(const char *file) {
    return strcmp(file, "-") == 0;
}

// tool_start has put a stand-in, which is open only as a path, in the place of a closed descriptor.
static bool is_closed_stdin(const char *file) {
    if (!(fcntl(STDIN_FILENO, F_GETFL) & O_PATH))
        return false;
    if (is_standard_input(file))
        return true;
    struct destination destination;
    return destination_find(&destination, file) && destination.fd == STDIN_FILENO;
}

static bool is_same_file(const char *file, const struct stat *other) {
    struct stat status;
    int error = is_standard_input(file) ? fstat(STDIN_FILENO, &status) : stat(file, &status);
    if (error)
        return false;
    return status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

// Returns the name of an input that is the regular file behind the output's descriptor, or NULL.
static const char *find_output_among(const struct output *out, char **files, int count) {
    struct stat output;
    if (fstat(out->fd, &output) != 0 || !S_ISREG(output.st_mode))
        return NULL;
    for (int i = 0; i < count; i++)
        if (is_same_file(files[i], &output))
            return is_standard_input(files[i]) ? "<stdin>" : files[i];
    return NULL;
}

static bool read_file(struct run *run, const char *file, input_fn *read, void *context) {
    if (is_closed_stdin(file))
        return diag_fail(&run->diag, "<stdin>: cannot read: it is closed; name a file instead");
    if (is_standard_input(file)) {
        if (isatty(STDIN_FILENO))
            diag_warn(&run->diag, "reading from the terminal; name a file, or see --help");
        signals_await_producer();
    }
    struct input in;
    bool ok = input_open(&in, file, &run->diag) && read(&in, context);
    input_close(&in);
    return ok;
}

static bool read_guarded(struct run *run, char **files, int count, input_fn *read, void *context) {
    for (int i = 0; i < count; i++)
        if (!read_file(run, files[i], read, context))
            return false;
    // A tool that writes as it reads is refused even if its output still fits the buffer.
    if (run->out.feeds_input)
        return output_flush(&run->out);
    return true;
}

static bool read_files(struct run *run, char **files, int count, input_fn *read, void *context) {
    // The guard lasts only while files are read: a tool that writes afterwards may append to one.
    run->out.feeds_input = find_output_among(&run->out, files, count);
    bool ok = read_guarded(run, files, count, read, context);
    run->out.feeds_input = NULL;
    progress_clear();
    return ok;
}

bool tool_each_input(struct run *run, input_fn *read, void *context) {
    return read_files(run, run->files, run->file_count, read, context);
}

// The reading of one profile, from one or more files.
struct job {
    struct run *run;
    struct profile *profile;
    struct diff_guess guess;
    const char *last_name;             // of the input that was opened last
    const char *events_name;           // of an input that held events, or NULL
    struct event_sum sum;              // for a tool that sums events
    const struct reshaping *reshaping; // for a tool that passes them on
    struct event_stream stream;        // likewise
};

static bool read_folded(struct job *job, struct input *in) {
    return folded_read(in, job->profile, &job->guess, job->run->threads, job->run->tool->name);
}

static bool settle(struct job *job) {
    struct diag *diag = &job->run->diag;
    if (job->guess.lines)
        return folded_settle(&job->guess, job->profile, diag);
    if (job->events_name)
        return diag_fail(diag,
                         "%s: no stacks found; none of these events has one, so check that the "
                         "recording has call chains",
                         job->events_name);
    return diag_fail(diag,
                     "%s: no stacks found; the input is empty, so check the command that made it",
                     job->last_name);
}

static bool sum_input(struct input *in, void *context) {
    struct job *job = context;
    job->last_name = in->name;
    if (!input_holds_events(in, false))
        return read_folded(job, in);
    job->events_name = in->name;
    job->run->has_read_events = true;
    return event_sum_read(&job->sum, in);
}

static bool check_metric(struct job *job) {
    struct run *run = job->run;
    // A folded baseline may well be compared with one kind of event.
    bool more_may_follow = job->guess.side && job->guess.column + 1 < profile_columns(job->profile);
    if (run->metric && !run->has_read_events && !more_may_follow)
        return diag_fail(&run->diag,
                         "%s: this is folded text, which has no events to choose from; "
                         "leave out --metric, or give it to stackcollapse",
                         job->last_name);
    return event_sum_finish(&job->sum, job->events_name, &run->diag);
}

static bool sum_files(struct job *job, char **files, int count, struct sample_log *log) {
    struct run *run = job->run;
    struct event_sum_options options = {.profile = job->profile,
                                        .guess = &job->guess,
                                        .log = log,
                                        .metric = run->metric,
                                        .tool = run->tool->name,
                                        .threads = run->threads};
    event_sum_init(&job->sum, &options);
    bool ok = read_files(run, files, count, sum_input, job) && check_metric(job) && settle(job);
    event_sum_free(&job->sum);
    return ok;
}

bool tool_read_profile(struct run *run, enum diff_mode mode, struct profile *profile,
                       struct sample_log *log) {
    struct job job = {.run = run, .profile = profile, .guess = {.mode = mode}};
    bool ok = sum_files(&job, run->files, run->file_count, log);
    profile_drop_index(profile);
    return ok;
}

bool tool_read_column(struct run *run, char *file, size_t column, enum diff_mode mode,
                      struct profile *profile) {
    assert(profile_is_diff(profile));
    enum diff_side side = column < profile->columns.before ? SIDE_BEFORE : SIDE_AFTER;
    struct diff_guess guess = {.mode = mode, .side = side, .column = column};
    struct job job = {.run = run, .profile = profile, .guess = guess};
    return sum_files(&job, &file, 1, NULL);
}

static bool check_not_mixed(const struct job *job) {
    if (!job->events_name || !job->guess.lines)
        return true;
    return diag_fail(&job->run->diag,
                     "%s: these are events, but another input is folded text; make them alike "
                     "first, as in: stackcollapse --events FILE... | %s",
                     job->events_name, job->run->tool->name);
}

static bool stream_events(struct job *job, struct input *in) {
    const struct run *run = job->run;
    if (job->guess.mode == DIFF_YES)
        return diag_fail(in->diag, "%s: " EVENTS_ARE_NO_DIFF_TEXT, in->name);
    if (job->reshaping->why_not_events)
        return diag_fail(in->diag, "%s: %s", in->name, job->reshaping->why_not_events);
    job->events_name = in->name;
    return check_not_mixed(job) &&
           event_stream_copy(&job->stream, in, run->threads, run->tool->name);
}

static bool reshape_input(struct input *in, void *context) {
    struct job *job = context;
    job->last_name = in->name;
    if (input_holds_events(in, true))
        return stream_events(job, in);
    return read_folded(job, in) && check_not_mixed(job);
}

static bool reshape_files(struct job *job) {
    struct run *run = job->run;
    if (!tool_each_input(run, reshape_input, job))
        return false;
    if (job->events_name)
        return event_stream_finish(&job->stream, &run->diag);
    const struct reshaping *reshaping = job->reshaping;
    return settle(job) && reshaping->edit_profile(job->profile, run->threads, reshaping->context) &&
           folded_write(job->profile, &run->out, run->threads);
}

bool tool_reshape(struct run *run, enum diff_mode mode, struct profile *profile,
                  const struct reshaping *reshaping) {
    struct job job = {
        .run = run, .profile = profile, .guess = {.mode = mode}, .reshaping = reshaping};
    event_stream_init(&job.stream, profile, &run->out, reshaping->edit_stack, reshaping->context);
    bool ok = reshape_files(&job);
    event_stream_free(&job.stream);
    return ok;
}
