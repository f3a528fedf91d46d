#include <sys/resource.h>

#include "common/tool.h"
#include "model/tier.h"
#include "read/reader.h"
#include "reshape/rename.h"

static struct read_options settings;
static struct profile profile;
static struct collector collector;
static bool mark_all, write_events;

static const char *set_format(void *target, const char *argument) {
    static struct buf names;
    if (reader_named(argument))
        return set_text(target, argument);
    reader_list_names(&names);
    return buf_cstr(&names);
}

static bool parse_bound(struct str text, struct time_bound *bound) {
    text = str_trim(text);
    *bound = (struct time_bound){.given = text.len > 0, .relative = str_starts(text, "+")};
    weight_t ns = 0; // billionths of a second
    if (text.len && (weight_parse(text, &ns) != NUMBER_OK || ns < 0 || ns > INT64_MAX))
        return false;
    bound->ns = (int64_t)ns;
    return true;
}

static const char *set_time(void *target, const char *argument) {
    struct read_options *o = target;
    struct str to = str_of(argument), from = str_split(&to, ',');
    if (!strchr(argument, ',') || !parse_bound(from, &o->from) || !parse_bound(to, &o->to))
        return "FROM,TO in seconds, such as 812.5,814 or +1.5,";
    return o->to.given && o->from.relative == o->to.relative && o->from.ns > o->to.ns
               ? "FROM before TO"
               : NULL;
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
    {"time", 0, "FROM,TO", set_time, &settings,
     "only these seconds; +1.5 counts from the first sample"},
    NO_MERGE_OPTION(profile),
    {"pid", 0, NULL, set_flag, &settings.naming.pid, "add the process id to the root frame"},
    {"tid", 0, NULL, set_flag, &settings.naming.tid, "add the process and thread ids"},
    {"no-comm", 0, NULL, set_flag, &settings.naming.no_comm, "leave out the process name"},
    {"kernel", 0, NULL, set_flag, &settings.naming.kernel, "mark kernel frames with _[k]"},
    {"jit", 0, NULL, set_flag, &settings.naming.jit, "mark JIT frames with _[j]"},
    {"all", 0, NULL, set_flag, &mark_all, "both --kernel and --jit"},
    {"addrs", 0, NULL, set_flag, &settings.naming.addrs, "show the addresses of unknown frames"},
    {"srcline", 0, NULL, set_flag, &settings.naming.srcline, "add file:line to frames"},
    {"inline", 0, NULL, set_inline, &settings.naming.inlining,
     "add inlined frames; the default with DWARF stacks"},
    {"no-inline", 0, NULL, set_no_inline, &settings.naming.inlining, "leave them out"},
    {"context", 0, NULL, set_flag, &settings.naming.context,
     "both --inline and file:line, from the binaries"},
    {"merge-tiers", 0, NULL, set_flag, &settings.naming.merge_tiers,
     "join a JavaScript function's tiers"},
    {"jit-ir", 0, NULL, set_flag, &settings.naming.jit_ir, "add the sampled IR opcode as a leaf"},
    {"span-arg", 0, "NAME", set_text, &settings.span_arg,
     "add this arg's value to the names of spans"},
    {"jit-dir", 0, "DIR", set_text, &settings.jit_directory,
     "look for jitdumps and perf maps in DIR"},
    {"symfs", 0, "DIR", set_text, &settings.search.symfs, "look for binaries under DIR"},
    {"kallsyms", 0, "FILE", set_text, &settings.search.kallsyms, "the recorded kernel's symbols"},
    {"binary", 0, "FILE", set_text, &settings.binary,
     "the program of a pprof file without symbols"},
    {"debuginfod", 0, NULL, set_flag, &settings.search.debuginfod,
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
    return read_input(in, context);
}

static bool collapse(struct run *run) {
    struct output *events = write_events && !settings.list ? &run->out : NULL;
    if (!collector_start(&collector, &settings, &profile, events, &run->diag) ||
        !tool_each_input(run, read_one, &collector) || !collector_finish(&collector))
        return false;
    if (settings.list)
        return collector_list(&collector, &run->out);
    if (settings.naming.merge_tiers && !profile_rewrite_names(&profile, name_without_tier))
        return false;
    return events || folded_write(&profile, &run->out, run->threads);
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
    settings.threads = run.threads;
    settings.naming.srcline |= settings.naming.context;
    if (settings.naming.context && !settings.naming.inlining)
        settings.naming.inlining = INLINE_YES;
    if (settings.search.debuginfod && !str_of(getenv("DEBUGINFOD_URLS")).len)
        usage_error("--debuginfod needs a server in DEBUGINFOD_URLS");
    settings.naming.kernel |= mark_all;
    settings.naming.jit |= mark_all;
    return tool_finish(&run, tool_open_output(&run, run.output_path) && collapse(&run));
}
