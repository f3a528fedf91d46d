#include <sys/resource.h>

#include "collect/control.h"
#include "common/tool.h"
#include "read/reader.h"

static struct read_options settings;
static struct profile profile;
static bool mark_all, write_events;

static const char *set_format(void *target, const char *argument) {
    static struct buf names;
    if (reader_named(argument))
        return set_text(target, argument);
    reader_list_names(&names);
    return buf_cstr(&names);
}

static const char *set_time(void *target, const char *argument) {
    return window_parse(target, str_of(argument));
}

static const char *set_inline(void *target, const char *argument) {
    (void)argument;
    *(enum inlining *)target = INLINE_YES;
    return NULL;
}

static const char *set_no_inline(void *target, const char *argument) {
    (void)argument;
    *(enum inlining *)target = INLINE_NO;
    return NULL;
}

static const struct option_spec options[] = {
    {"format", 0, "NAME", set_format, &settings.format, "read this format instead of detecting it"},
    {"metric", 0, "NAME", set_text, &settings.metric,
     "take this event or metric instead of the first"},
    {"event-filter", 0, "NAME", set_text, &settings.metric, "the same as --metric"},
    {"list", 0, NULL, set_flag, &settings.list, "list the input's metrics"},
    {"events", 0, NULL, set_flag, &write_events,
     "write every sample with its fields, for stackweight"},
    {"count", 0, NULL, set_flag, &settings.count, "weigh each sample 1"},
    {"unit", 0, "NAME", set_line, &settings.unit, "state the weights' unit, such as ns or bytes"},
    {"header", 0, NULL, set_flag, &settings.header,
     "state the unit and the period of a sample in comments"},
    {"time", 0, "FROM,TO", set_time, &settings.window,
     "only these seconds; +1.5 counts from the first sample"},
    NO_MERGE_OPTION(profile),
    {"pid", 0, NULL, set_flag, &settings.pid, "add the process id to the root frame"},
    {"tid", 0, NULL, set_flag, &settings.tid, "add the process and thread ids"},
    {"no-comm", 0, NULL, set_flag, &settings.no_comm, "leave out the process name"},
    {"kernel", 0, NULL, set_flag, &settings.style.kernel, "mark kernel frames with _[k]"},
    {"jit", 0, NULL, set_flag, &settings.style.jit, "mark JIT frames with _[j]"},
    {"all", 0, NULL, set_flag, &mark_all, "both --kernel and --jit"},
    {"addrs", 0, NULL, set_flag, &settings.style.addrs, "show the addresses of unknown frames"},
    {"srcline", 0, NULL, set_flag, &settings.style.srcline, "add file:line to frames"},
    {"inline", 0, NULL, set_inline, &settings.inlining,
     "add inlined frames; the default with DWARF stacks"},
    {"no-inline", 0, NULL, set_no_inline, &settings.inlining, "leave them out"},
    {"context", 0, NULL, set_flag, &settings.reading.context,
     "both --inline and file:line, from the binaries"},
    {"merge-tiers", 0, NULL, set_flag, &settings.merge_tiers, "join a JavaScript function's tiers"},
    {"jit-ir", 0, NULL, set_flag, &settings.reading.jit_ir, "add the sampled IR opcode as a leaf"},
    {"span-arg", 0, "NAME", set_text, &settings.reading.span_arg,
     "add this arg's value to the names of spans"},
    {"jit-dir", 0, "DIR", set_text, &settings.reading.jit_directory,
     "look for jitdumps and perf maps in DIR"},
    {"symfs", 0, "DIR", set_text, &settings.reading.search.symfs, "look for binaries under DIR"},
    {"kallsyms", 0, "FILE", set_text, &settings.reading.search.kallsyms,
     "the recorded kernel's symbols"},
    {"binary", 0, "FILE", set_text, &settings.reading.binary,
     "the program of a pprof file without symbols"},
    {"debuginfod", 0, NULL, set_flag, &settings.reading.search.debuginfod,
     "fetch missing files from DEBUGINFOD_URLS"},
    DIFF_OPTION(&settings.diff),
    NO_DIFF_OPTION(&settings.diff),
    {0},
};

static const struct tool tool = {
    .name = "stackcollapse",
    .summary = "Turn a profiler's output into folded stacks. The format is detected.",
    .options = options,
    .examples = "  stackcollapse perf.data | flamesvg > cpu.svg\n"
                "  perf script | stackcollapse --metric page-faults --time +2,+5\n"
                "  stackcollapse monday.folded tuesday.folded.gz > both.folded\n",
};

static bool read_one(struct input *in, void *context) {
    return read_input(in, settings.format, context);
}

static bool collapse(struct run *run) {
    struct output *events = NULL;
    if (write_events && !settings.list)
        events = &run->out;
    struct collector *collector = collector_new(&settings, &profile, events, &run->diag);
    if (!collector)
        return false;
    bool ok = tool_each_input(run, read_one, collector) && collector_finish(collector);
    if (ok && settings.list)
        ok = collector_list(collector, &run->out);
    else if (ok && !events)
        ok = folded_write(&profile, &run->out, run->threads);
    collector_free(collector);
    return ok;
}

// A recording may need thousands of binaries at once.
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    allow_many_files();
    settings.reading.threads = run.threads;
    settings.style.srcline |= settings.reading.context;
    if (settings.reading.context && !settings.inlining)
        settings.inlining = INLINE_YES;
    if (settings.reading.search.debuginfod && !str_of(getenv("DEBUGINFOD_URLS")).len)
        usage_error("--debuginfod needs a server in DEBUGINFOD_URLS");
    settings.style.kernel |= mark_all;
    settings.style.jit |= mark_all;
    return tool_finish(&run, tool_open_output(&run, run.output_path) && collapse(&run));
}
