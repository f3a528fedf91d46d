#include "common/tool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "base/pipeline.h"
#include "common/signals.h"
#include "common/version.h"

bool tool_open_output(struct run *run, const char *path) {
    signals_hold();
    bool ok = output_open(&run->out, path, &run->diag);
    signals_resume(run->out.temporary);
    return ok;
}

void tool_drop_output(struct run *run) {
    signals_hold();
    output_close(&run->out);
    signals_resume(NULL);
}

bool tool_close_output(struct run *run, bool ok) {
    ok = ok && output_commit(&run->out);
    progress_clear();
    if (!ok && !run->out.pipe_closed)
        say(diag_take_error(&run->diag));
    tool_drop_output(run);
    return ok;
}

int tool_finish(struct run *run, bool ok) {
    return tool_close_output(run, ok) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static const char *set_threads(void *target, const char *argument) {
    size_t count;
    if (set_count(&count, argument) || count < 1 || count > MOST_THREADS)
        return "a number from 1 to 64";
    *(int *)target = (int)count;
    return NULL;
}

const char *set_diff(void *target, const char *argument) {
    (void)argument;
    *(enum diff_mode *)target = DIFF_YES;
    return NULL;
}

const char *set_no_diff(void *target, const char *argument) {
    (void)argument;
    *(enum diff_mode *)target = DIFF_NO;
    return NULL;
}

static _Noreturn void print_about(struct run *run, const struct option_spec *const tables[],
                                  bool help) {
    const struct tool *tool = run->tool;
    struct buf *text = &run->out.buf;
    bool ok = tool_open_output(run, NULL);
    if (help) {
        buf_printf(text, "Usage: %s [OPTION]... %s\n%s\n\nOptions:\n", tool->name,
                   tool->operands ? tool->operands : "[FILE]...", tool->summary);
        options_describe(tables, text);
        buf_printf(text, "\nExamples:\n%s\nThe manual has the rest: man %s\n", tool->examples,
                   tool->name);
    } else {
        buf_printf(text, "%s (stacktools) " STACKTOOLS_VERSION "\n", tool->name);
    }
    exit(tool_finish(run, ok));
}

// A closed standard descriptor would go to the next file that we open, and messages or output would
// land in that file. Its stand-in can be neither read nor written, so using it is still an error.
static void occupy_closed_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) >= 0)
            continue;
        if (open("/", O_PATH | O_CLOEXEC) != fd) {
            say("a standard descriptor is closed; redirect it to /dev/null instead");
            exit(EXIT_BAD_INPUT);
        }
    }
}

void tool_start(struct run *run, const struct tool *tool, int argc, char **argv) {
    static char *standard_input[] = {"-"};
    *run = (struct run){.tool = tool, .threads = default_threads(), .out.fd = -1};
    bool quiet = false, help = false, version = false;
    const struct option_spec common[] = {
        {"output", 'o', "FILE", set_text, &run->output_path,
         "write to FILE, replacing it only on success"},
        {"strict", 0, NULL, set_flag, &run->diag.strict,
         "fail on a damaged record instead of skipping it"},
        {"quiet", 'q', NULL, set_flag, &quiet, "print no warnings"},
        {"threads", 'j', "N", set_threads, &run->threads, "use N threads; the output is the same"},
        {"help", 'h', NULL, set_flag, &help, "print this help"},
        {"version", 0, NULL, set_flag, &version, "print the version"},
        {0},
    };
    const struct option_spec *const tables[] = {tool->options, common, NULL};
    messages_start(tool->name);
    occupy_closed_descriptors();
    signals_start(&run->diag);
    int operands = options_parse(tables, argc, argv);
    if (help || version)
        print_about(run, tables, help);
    run->files = operands ? argv : standard_input;
    run->file_count = MAX(operands, 1);
    run->diag.warn = quiet ? NULL : say;
    run->diag.progress = !quiet && isatty(STDERR_FILENO) ? progress_show : NULL;
}

static bool is_closed_stdin(const char *file) {
    if (!(fcntl(STDIN_FILENO, F_GETFL) & O_PATH))
        return false;
    if (!strcmp(file, "-"))
        return true;
    struct destination destination;
    return destination_find(&destination, file) && destination.fd == STDIN_FILENO;
}

// The name of an input that is the regular file behind the output's descriptor, or NULL.
static const char *find_output_among(const struct output *out, char **files, int count) {
    struct stat output, input;
    if (fstat(out->fd, &output) || !S_ISREG(output.st_mode))
        return NULL;
    for (int i = 0; i < count; i++) {
        bool is_standard = !strcmp(files[i], "-");
        int failed = is_standard ? fstat(STDIN_FILENO, &input) : stat(files[i], &input);
        if (!failed && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return is_standard ? "<stdin>" : files[i];
    }
    return NULL;
}

static bool read_file(struct run *run, const char *file, bool (*read)(struct input *, void *),
                      void *context) {
    if (is_closed_stdin(file))
        return diag_fail(&run->diag, "<stdin>: cannot read: it is closed; name a file instead");
    if (!strcmp(file, "-")) {
        if (isatty(STDIN_FILENO))
            diag_warn(&run->diag, "reading from the terminal; name a file, or see --help");
        signals_await_producer();
    }
    struct input in;
    bool ok = input_open(&in, file, &run->diag) && read(&in, context);
    input_close(&in);
    return ok;
}

static bool read_files(struct run *run, char **files, int count,
                       bool (*read)(struct input *, void *), void *context) {
    // A tool that writes only after it has read everything may append to its input.
    run->out.feeds_input = find_output_among(&run->out, files, count);
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = read_file(run, files[i], read, context);
    // One that writes as it reads is refused even if its output still fits the buffer.
    if (ok && run->out.feeds_input)
        ok = output_flush(&run->out);
    run->out.feeds_input = NULL;
    progress_clear();
    return ok;
}

bool tool_each_input(struct run *run, bool (*read)(struct input *, void *), void *context) {
    return read_files(run, run->files, run->file_count, read, context);
}

struct folded_job {
    const struct run *run;
    struct profile *profile;
    struct diff_guess guess;
    const char *last_name;
};

static bool read_folded(struct input *in, void *context) {
    struct folded_job *job = context;
    job->last_name = in->name;
    return folded_read(in, job->profile, &job->guess, job->run->threads, job->run->tool->name);
}

static bool run_folded_job(struct run *run, char **files, int count, struct folded_job job) {
    if (!read_files(run, files, count, read_folded, &job))
        return false;
    if (!job.guess.lines)
        return diag_fail(
            &run->diag,
            "%s: no stacks found; the input is empty, so check the command that made it",
            job.last_name);
    return folded_settle(&job.guess, job.profile, &run->diag);
}

bool tool_read_folded(struct run *run, enum diff_mode mode, struct profile *profile) {
    return run_folded_job(run, run->files, run->file_count,
                          (struct folded_job){run, profile, {.mode = mode}, NULL});
}

bool tool_read_side(struct run *run, char *file, enum diff_side side, enum diff_mode mode,
                    struct profile *profile) {
    return run_folded_job(run, &file, 1,
                          (struct folded_job){run, profile, {.mode = mode, .side = side}, NULL});
}
