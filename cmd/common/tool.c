#include "common/tool.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/pipeline.h"
#include "common/heap.h"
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
    if (memory_spoiled_result())
        ok = false;
    if (ok)
        ok = output_commit(&run->out);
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
    bool is_number = !set_count(&count, argument);
    if (!is_number || count < 1 || count > MOST_THREADS)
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

static void describe_tool(const struct tool *tool, const struct option_spec *const tables[],
                          struct buf *text) {
    const char *operands = tool->operands ? tool->operands : "[FILE]...";
    buf_printf(text, "Usage: %s [OPTION]... %s\n%s\n\nOptions:\n", tool->name, operands,
               tool->summary);
    options_describe(tables, text);
    buf_printf(text, "\nExamples:\n%s\nThe manual has the rest: man %s\n", tool->examples,
               tool->name);
}

// Prints the help or the version.
static _Noreturn void print_about(struct run *run, const struct option_spec *const tables[],
                                  bool help) {
    bool ok = tool_open_output(run, NULL);
    if (help)
        describe_tool(run->tool, tables, &run->out.buf);
    else
        buf_printf(&run->out.buf, "%s (stacktools) " STACKTOOLS_VERSION "\n", run->tool->name);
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
    bool quiet = false;
    bool help = false;
    bool version = false;
    const struct option_spec metric[] = {
        {"metric", 0, "NAME", set_text, &run->metric, "of several kinds of event, take this one"},
        {0},
    };
    const struct option_spec none[] = {{0}};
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
    const struct option_spec *const tables[] = {tool->options, tool->sums_events ? metric : none,
                                                common, NULL};

    heap_prepare();
    messages_start(tool->name);
    occupy_closed_descriptors();
    signals_start(&run->diag);
    int operands = options_parse(tables, tool->runs_command, argc, argv);
    if (help || version)
        print_about(run, tables, help);

    run->files = argv;
    run->file_count = operands;
    if (!operands && !tool->runs_command) {
        run->files = standard_input;
        run->file_count = 1;
    }
    if (quiet)
        return;
    run->diag.warn = say;
    if (isatty(STDERR_FILENO))
        run->diag.progress = progress_show;
}
