#include <limits.h>
#include <signal.h>

#include "record/checks.h"
#include "record/child.h"
#include "record/recording.h"
#include "record/repeat.h"

enum { DEFAULT_FREQUENCY = 997 };

static struct request request;
static bool dry_run;

static const char *measure_names[] = {
    [MEASURE_CPU] = "cpu", [MEASURE_OFF_CPU] = "off-cpu", [MEASURE_WALL] = "wall",
    [MEASURE_IO] = "io",   [MEASURE_FAULTS] = "faults",   [MEASURE_ALLOC] = "alloc",
};

// The target is an element of measure_names.
static const char *set_measure(void *target, const char *argument) {
    (void)argument;
    const char **name = target;
    if (request.measure_name && request.measure_name != *name)
        usage_error("--%s and --%s do not go together", request.measure_name, *name);
    request.measure_name = *name;
    request.measure = (enum measure)(name - measure_names);
    return NULL;
}

static const char *set_unwinding(void *target, const char *argument) {
    (void)argument;
    request.unwinding = target;
    return NULL;
}

static const char *set_frequency(void *target, const char *argument) {
    size_t *frequency = target;
    bool is_number = !set_count(frequency, argument);
    if (!is_number || !*frequency || *frequency > NS_PER_SECOND)
        return "a number above 0, up to a billion";
    return NULL;
}

static const char *set_runs(void *target, const char *argument) {
    size_t *runs = target;
    bool is_number = !set_count(runs, argument);
    if (!is_number || !*runs || *runs > MAX_RUNS)
        return "a number from 1 to 10000";
    return NULL;
}

static const char *add_pids(void *target, const char *argument) {
    struct str rest = str_of(argument);
    do {
        // pidof and pgrep part their lists with spaces and newlines.
        uint64_t pid;
        str_take(&rest, is_blank);
        if (!str_to_u64(str_take(&rest, is_digit), &pid) || !pid || pid > INT_MAX)
            return "a number above 0, or several with commas between them";
        if (!pids_add(target, (pid_t)pid))
            return "more memory";
        str_take(&rest, is_blank);
        str_eat(&rest, ",");
    } while (rest.len);
    return NULL;
}

static const char *add_word(void *target, const char *argument) {
    words_add(target, argument);
    return NULL;
}

#define MEASURE_OPTION(name, measure, help)                                                        \
    { name, 0, NULL, set_measure, (void *)&measure_names[measure], help }

static const struct option_spec options[] = {
    MEASURE_OPTION("cpu", MEASURE_CPU, "measure time on the CPU (the default)"),
    MEASURE_OPTION("off-cpu", MEASURE_OFF_CPU, "measure the time spent blocked"),
    MEASURE_OPTION("wall", MEASURE_WALL, "measure time both on and off the CPU"),
    MEASURE_OPTION("io", MEASURE_IO, "count the bytes read and written"),
    MEASURE_OPTION("faults", MEASURE_FAULTS, "count page faults"),
    MEASURE_OPTION("alloc", MEASURE_ALLOC, "count the bytes allocated, using heaptrack"),
    {"wakers", 0, NULL, set_flag, &request.wakers,
     "measure blocked time, and show who ended each sleep"},
    {"dwarf", 0, NULL, set_unwinding, "dwarf",
     "unwind with DWARF (the default, except with --cpu)"},
    {"fp", 0, NULL, set_unwinding, "fp", "unwind with frame pointers"},
    {"jit", 0, NULL, set_flag, &request.jit, "name JIT code, from the runtime's jitdump"},
    {"frequency", 'F', "HZ", set_frequency, &request.frequency,
     "take HZ samples a second (default: 997)"},
    {"pid", 'p', "LIST", add_pids, &request.pids, "attach to these running processes"},
    {"children", 0, NULL, set_flag, &request.children, "attach to their descendants too"},
    {"duration", 'd', "SECONDS", set_positive, &request.seconds, "stop after this time"},
    {"repeat", 0, "N", set_runs, &request.runs, "record N runs into the folder that -o names"},
    {"keep", 0, "FILE", set_line, &request.keep, "keep the recorder's file, to read it again"},
    {"events", 0, NULL, set_flag, &request.events, "write every sample with its time and thread"},
    {"perf-option", 0, "ARG", add_word, &request.perf_options, "give perf record this argument"},
    {"dry-run", 0, NULL, set_flag, &dry_run, "print the pipeline instead of running it"},
    {0},
};

static const struct tool tool = {
    .name = "stackrecord",
    .operands = "{-- COMMAND [ARGUMENT]... | -p LIST}",
    .summary = "Record a program and write folded stacks. Ctrl-C ends the recording.",
    .options = options,
    .examples = "  stackrecord -- ./app | flamesvg > cpu.svg\n"
                "  stackrecord --off-cpu -p 1234 --children -d 10 | flamesvg > off.svg\n"
                "  stackrecord --repeat 8 -o old-runs -- ./app\n"
                "  stackrecord --events --keep app.data -- ./app | flamesvg > timeline.svg\n",
    .runs_command = true,
};

static void complete_frequency(struct diag *diag) {
    bool has_rate = request.measure == MEASURE_CPU || request.measure == MEASURE_WALL;
    if (request.frequency && !has_rate)
        diag_warn(diag, "--%s records every event, so -F does nothing; leave it out",
                  request.measure_name);
    if (!request.frequency)
        request.frequency = DEFAULT_FREQUENCY;
}

// Fills in the defaults, and exits on bad usage.
static void complete_request(struct run *run) {
    for (int i = 0; i < run->file_count; i++)
        words_add(&request.command, run->files[i]);
    if (!run->file_count && !request.pids.len)
        usage_error("name a command after --, or a process with -p");
    if (run->file_count && request.pids.len)
        usage_error("give a command or -p, not both");
    if (request.children && !request.pids.len)
        usage_error("--children needs -p; the children of a command are always recorded");

    if (request.wakers && !request.measure_name)
        request.measure = MEASURE_OFF_CPU;
    request.measure_name = measure_names[request.measure];
    if (request.wakers && !request_counts_sleep(&request))
        usage_error("--wakers and --%s do not go together", request.measure_name);
    // libc's wrappers have no frame of their own, so frame pointers would lose their callers.
    if (!request.unwinding)
        request.unwinding = request.measure == MEASURE_CPU ? "fp" : "dwarf";
    complete_frequency(&run->diag);

    if (request.measure != MEASURE_ALLOC)
        return;
    if (request.pids.len > 1 || request.children)
        usage_error("--alloc records only one process");
    if (request.perf_options.bytes.len)
        usage_error("--alloc runs heaptrack, so --perf-option does not go with it");
}

// Exits if --repeat does not go with the other options.
static void check_repeat(const struct run *run) {
    if (!run->output_path || !strcmp(run->output_path, "-"))
        usage_error("--repeat writes a file for each run, so name a folder with -o");
    if (request.keep)
        usage_error("--keep names one file, so it does not go with --repeat");
    if (request.pids.len && request.seconds <= 0)
        usage_error("--repeat with -p needs -d, the length of each run");
}

static bool print_pipeline(struct run *run) {
    if (request.children && !proc_add_descendants(&request.pids))
        return false;
    if (request.runs)
        repeat_print(&request, run->output_path, &run->out.buf);
    else
        recipe_print(&request, &request.pids, &run->out.buf);
    return true;
}

static int end_by_signal(struct run *run, int number) {
    tool_drop_output(run);
    if (signal_is_stop(number))
        return STATUS_SIGNALLED + SIGINT;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return STATUS_SIGNALLED + number;
}

// Returns the exit status.
static int repeat(struct run *run) {
    check_repeat(run);
    if (dry_run)
        return tool_finish(run, tool_open_output(run, NULL) && print_pipeline(run));
    if (!request_check(&request, &run->diag))
        return tool_finish(run, false);

    int fatal_signal;
    child_hold_signals();
    if (repeat_record(run, &request, &fatal_signal))
        return EXIT_SUCCESS;
    if (fatal_signal)
        return end_by_signal(run, fatal_signal);
    return tool_finish(run, false);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    complete_request(&run);
    if (request.runs)
        return repeat(&run);
    if (!tool_open_output(&run, run.output_path))
        return tool_finish(&run, false);
    if (dry_run)
        return tool_finish(&run, print_pipeline(&run));
    if (!request_check(&request, &run.diag))
        return tool_finish(&run, false);

    int fatal_signal;
    child_hold_signals();
    bool ok = record_once(&run, &request, &fatal_signal);
    if (fatal_signal)
        return end_by_signal(&run, fatal_signal);
    return tool_finish(&run, ok);
}
