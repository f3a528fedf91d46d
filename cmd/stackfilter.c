#include "common/tool.h"
#include "reshape/filter.h"

static struct profile profile;
static enum diff_mode diff_mode;
static VEC(struct step) steps;

// Each option's target is the element of this array whose index is the kind of step that it adds.
static char kinds[STEP_MIN_PERCENT + 1];

static const char *set_depth(size_t *depth, const char *argument) {
    bool is_number = !set_count(depth, argument);
    if (!is_number || *depth == 0)
        return "a number above 0";
    return NULL;
}

static const char *add_step(void *target, const char *argument) {
    enum step_kind kind = (enum step_kind)((char *)target - kinds);
    struct diag diag = {0};
    if (!vec_push(&steps, (struct step){.kind = kind}))
        usage_error("%s", diag_take_error(&diag));
    if (!argument)
        return NULL;

    struct step *step = &vec_last(&steps);
    if (kind == STEP_MIN_PERCENT)
        return set_percent(&step->percent, argument);
    if (kind == STEP_MAX_DEPTH)
        return set_depth(&step->depth, argument);
    if (!step_compile(step, argument, &diag))
        usage_error("%s", diag_take_error(&diag));
    return NULL;
}

static const struct option_spec options[] = {
    {"keep", 0, "PATTERN", add_step, &kinds[STEP_KEEP], "keep only stacks with a matching frame"},
    {"drop", 0, "PATTERN", add_step, &kinds[STEP_DROP], "drop stacks with a matching frame"},
    {"focus", 0, "PATTERN", add_step, &kinds[STEP_FOCUS], "make the matching frame the root"},
    {"hide", 0, "PATTERN", add_step, &kinds[STEP_HIDE], "remove matching frames; the weight stays"},
    {"prune", 0, "PATTERN", add_step, &kinds[STEP_PRUNE],
     "remove everything that a matching frame calls"},
    {"rename", 0, "s/A/B/", add_step, &kinds[STEP_RENAME],
     "rewrite names; B may use $1, and g or i may follow"},
    {"no-recursion", 0, NULL, add_step, &kinds[STEP_NO_RECURSION],
     "merge a function's direct calls to itself"},
    {"no-cycles", 0, NULL, add_step, &kinds[STEP_NO_CYCLES],
     "remove all recursion: a;b;c;b;d becomes a;b;d"},
    {"shorten", 0, NULL, add_step, &kinds[STEP_SHORTEN],
     "drop template arguments and package paths"},
    {"max-depth", 0, "N", add_step, &kinds[STEP_MAX_DEPTH], "cut stacks after N frames"},
    {"min-percent", 0, "P", add_step, &kinds[STEP_MIN_PERCENT],
     "fold frames under P% of the total into their callers"},
    NO_MERGE_OPTION(profile),
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stackfilter",
    .summary = "Reshape folded stacks or events. Options apply in order; patterns are PCRE2.",
    .options = options,
    .examples = "  stackfilter --drop '^swapper' --hide '^std::' cpu.folded | flamesvg > cpu.svg\n"
                "  stackfilter --rename 's/^worker-\\d+/worker/' --focus '^parse$' cpu.folded\n",
};

static bool filter_whole(struct profile *whole, int threads, void *context) {
    (void)whole; // the filter knows it already
    return filter_profile(context, threads);
}

static bool filter_input(struct run *run, struct filter *filter) {
    struct reshaping reshaping = {
        .edit_profile = filter_whole, .edit_stack = filter_stack, .context = filter};
    if (filter_needs_sums(filter))
        reshaping.why_not_events = "--min-percent needs the sums of all stacks, and these are "
                                   "events; run: stackweight FILE | stackfilter --min-percent P";
    return tool_open_output(run, run->output_path) &&
           tool_reshape(run, diff_mode, &profile, &reshaping);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    struct filter filter;
    bool ok = filter_init(&filter, &profile, steps.at, steps.len, &run.diag) &&
              filter_input(&run, &filter);
    filter_free(&filter);
    vec_each (step, &steps)
        step_free(step);
    return tool_finish(&run, ok);
}
