#include "common/reading.h"

static struct binary_set binaries;
static struct read_options settings = {.reading.kept_binaries = &binaries};
static struct profile profile;
static bool mark_all, write_events;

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

static const char *set_level(void *target, const char *argument) {
    static const char *const levels[] = {
        [LEVEL_FUNCTION] = "function", [LEVEL_OBJECT] = "object", [LEVEL_FILE] = "file", NULL};
    int level = option_choice(argument, levels);
    if (level < 0)
        return "function, object or file";
    *(enum frame_level *)target = (enum frame_level)level;
    return NULL;
}

static const struct option_spec options[] = {
    READING_OPTIONS(settings),
    {"event-filter", 0, "NAME", set_text, &settings.metric, "the same as --metric"},
    {"list", 0, NULL, set_flag, &settings.list, "list the input's metrics"},
    {"events", 0, NULL, set_flag, &write_events,
     "write every sample with its fields, for stackweight"},
    {"locations", 0, NULL, set_flag, &settings.locations,
     "add code locations to events, for stackannotate"},
    {"header", 0, NULL, set_flag, &settings.header,
     "state the unit and a sample's mean weight in comments"},
    NO_MERGE_OPTION(profile),
    {"pid", 0, NULL, set_flag, &settings.pid, "add the process id to the root frame"},
    {"tid", 0, NULL, set_flag, &settings.tid, "add the process and thread ids to the root frame"},
    {"no-comm", 0, NULL, set_flag, &settings.no_comm, "leave out the process name"},
    {"kernel", 0, NULL, set_flag, &settings.style.kernel, "mark kernel frames with _[k]"},
    {"jit", 0, NULL, set_flag, &settings.style.jit, "mark JIT frames with _[j]"},
    {"all", 0, NULL, set_flag, &mark_all, "mark both kernel and JIT frames"},
    {"addrs", 0, NULL, set_flag, &settings.style.addrs, "show the addresses of unknown frames"},
    {"srcline", 0, NULL, set_flag, &settings.style.srcline, "add file:line to frames"},
    {"full-paths", 0, NULL, set_flag, &settings.style.full_paths,
     "show source files and binaries with their directories"},
    {"level", 0, "LEVEL", set_level, &settings.style.level,
     "name frames by function, object or file"},
    {"inline", 0, NULL, set_inline, &settings.inlining,
     "add inlined functions (the default for DWARF stacks)"},
    {"no-inline", 0, NULL, set_no_inline, &settings.inlining, "leave out inlined functions"},
    {"context", 0, NULL, set_flag, &settings.reading.context,
     "do --inline and --srcline by reading the binaries"},
    {"merge-tiers", 0, NULL, set_flag, &settings.merge_tiers,
     "merge a function's interpreted and compiled forms"},
    {"jit-ir", 0, NULL, set_flag, &settings.reading.jit_ir,
     "add SpiderMonkey's IR opcode as the innermost frame"},
    {"span-arg", 0, "NAME", set_text, &settings.reading.span_arg,
     "add this argument's value to the names of trace spans"},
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

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    reading_start(&run, &settings);
    settings.style.srcline |= settings.reading.context;
    if (settings.reading.context && !settings.inlining)
        settings.inlining = INLINE_YES;
    if (settings.locations && !write_events)
        usage_error("--locations needs --events");
    if (settings.style.srcline && settings.style.level != LEVEL_FUNCTION)
        usage_error("--srcline and --context need --level function");
    settings.style.kernel |= mark_all;
    settings.style.jit |= mark_all;
    return tool_finish(&run, tool_open_output(&run, run.output_path) && collapse(&run));
}
