#include "common/tool.h"
#include "weigh/weigher.h"

static struct weigh_options settings;
static struct profile profile;
static struct weigher weigher;
static bool write_events;

static const char *add_fields(void *target, const char *argument) {
    struct field_list *list = target;
    struct str rest = str_of(argument);
    do {
        if (list->count == MOST_LISTED_FIELDS)
            return "at most 8 fields";
        struct str name = str_trim(str_split(&rest, ','));
        if (!name.len)
            return "a field's name";
        list->names[list->count++] = name;
    } while (rest.len);
    return NULL;
}

static const char *set_mode(void *target, const char *argument) {
    const struct mode *mode = target;
    if (settings.mode && settings.mode != mode)
        usage_error("%s and %s do not go together", settings.mode->option, mode->option);
    settings.mode = mode;
    if (!argument)
        return NULL;
    struct str rest = str_of(argument);
    settings.first = str_trim(str_split(&rest, ','));
    settings.second = str_trim(rest);
    bool has_both = settings.first.len && settings.second.len;
    if (!has_both || str_eq(settings.first, settings.second))
        return "two different events with a comma between them";
    return NULL;
}

static const char *set_once(void *target, const char *argument) {
    const char *earlier = *(const char **)target;
    if (earlier)
        return "to be given once; join conditions with &&";
    return set_text(target, argument);
}

static const char *set_window(void *target, const char *argument) {
    return window_parse(target, str_of(argument));
}

static const struct option_spec options[] = {
    {"by", 0, "EXPR", set_once, &settings.by, "compute each event's weight from its fields"},
    {"where", 0, "EXPR", set_once, &settings.where, "keep only the events for which EXPR is true"},
    {"time", 0, "FROM,TO", set_window, &settings.window,
     "clip to these seconds; +N is N after the first sample"},
    {"unit", 0, "NAME", set_line, &settings.unit, "state the weights' unit, such as ns or bytes"},
    {"root", 0, "FIELD", add_fields, &settings.roots, "add the field's value as a first frame"},
    {"leaf", 0, "FIELD", add_fields, &settings.leaves, "add the field's value as a last frame"},
    {"off-cpu", 0, NULL, set_mode, (void *)&off_cpu_mode, "weigh by the time blocked"},
    {"wall", 0, NULL, set_mode, (void *)&wall_mode, "weigh by time both on and off the CPU"},
    {"wakers", 0, NULL, set_flag, &settings.wakers,
     "with --off-cpu or --wall, add each waker's stack"},
    {"between", 0, "START,END", set_mode, (void *)&between_mode,
     "weigh by the time from one event to its partner"},
    {"live", 0, "ACQUIRE,RELEASE", set_mode, (void *)&live_mode,
     "weigh what was never released; needs --key"},
    {"key", 0, "FIELD", add_fields, &settings.keys,
     "pair events by this field (tid for --between)"},
    {"peak", 0, NULL, set_flag, &settings.peak, "with --live, weigh what was held at the peak"},
    {"events", 0, NULL, set_flag, &write_events, "write reweighed events instead of folded stacks"},
    {"list", 0, NULL, set_flag, &settings.list, "list the input's events and fields"},
    NO_MERGE_OPTION(profile),
    NO_DIFF_OPTION(&settings.diff),
    {0},
};

static const struct tool tool = {
    .name = "stackweight",
    .summary = "Turn events into folded stacks, weighed by any metric.",
    .options = options,
    .examples = "  perf script | stackcollapse --events |\n"
                "      stackweight --by ret --where 'ret > 0' --unit bytes\n"
                "  stackcollapse --events perf.data | stackweight --off-cpu\n"
                "  stackweight --live kmem:kmalloc,kmem:kfree --key ptr --by bytes_alloc \\\n"
                "      kmem.events\n",
};

static bool read_one(struct input *in, void *context) {
    return weigher_read(context, in);
}

static bool weigh(struct run *run) {
    if (!tool_each_input(run, read_one, &weigher) || !weigher_finish(&weigher))
        return false;
    if (settings.list)
        return census_write(&weigher.census, &run->out);
    if (write_events)
        return true;
    return folded_write(&profile, &run->out, run->threads);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    settings.threads = run.threads;
    if (settings.peak && settings.mode != &live_mode)
        usage_error("--peak needs --live");
    bool weighs_sleeps = settings.mode == &off_cpu_mode || settings.mode == &wall_mode;
    if (settings.wakers && !weighs_sleeps)
        usage_error("--wakers needs --off-cpu or --wall");
    if (settings.keys.count && !settings.first.len)
        usage_error("--key needs --between or --live");
    if (write_events)
        settings.events = &run.out;
    if (!weigher_start(&weigher, &settings, &profile, &run.diag))
        usage_error("%s", diag_take_error(&run.diag));
    bool ok = tool_open_output(&run, run.output_path) && weigh(&run);
    return tool_finish(&run, ok);
}
