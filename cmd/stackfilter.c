#include "common/tool.h"
#include "reshape/filter.h"

static struct profile profile;
static enum diff_mode diff_mode;
static VEC(struct step) steps;

// An option's target says which kind of step it adds.
static char kinds[STEP_MIN_PERCENT + 1];

static const char *add_step(void *target, const char *argument) {
    struct diag diag = {0};
    if (!vec_push(&steps, (struct step){.kind = (enum step_kind)((char *)target - kinds)}))
        usage_error("%s", diag_take_error(&diag));
    struct step *step = &vec_last(&steps);
    if (step->kind == STEP_MIN_PERCENT)
        return set_percent(&step->percent, argument);
    if (step->kind == STEP_MAX_DEPTH)
        return set_count(&step->depth, argument) || !step->depth ? "a number above 0" : NULL;
    if (argument && !step_compile(step, argument, &diag))
        usage_error("%s", diag_take_error(&diag));
    return NULL;
}

static const struct option_spec options[] = {
    {"keep", 0, "PATTERN", add_step, &kinds[STEP_KEEP], "keep only stacks with a matching frame"},
    {"drop", 0, "PATTERN", add_step, &kinds[STEP_DROP], "drop stacks with a matching frame"},
    {"focus", 0, "PATTERN", add_step, &kinds[STEP_FOCUS], "make the matching frame the root"},
    {"hide", 0, "PATTERN", add_step, &kinds[STEP_HIDE], "remove matching frames; the weight stays"},
    {"prune", 0, "PATTERN", add_step, &kinds[STEP_PRUNE], "cut what a matching frame calls"},
    {"rename", 0, "s/A/B/", add_step, &kinds[STEP_RENAME],
     "rewrite names; flags g and i, groups $1"},
    {"no-recursion", 0, NULL, add_step, &kinds[STEP_NO_RECURSION],
     "merge a function's direct calls to itself"},
    {"shorten", 0, NULL, add_step, &kinds[STEP_SHORTEN],
     "drop template arguments and package paths"},
    {"max-depth", 0, "N", add_step, &kinds[STEP_MAX_DEPTH], "cut stacks after N frames"},
    {"min-percent", 0, "P", add_step, &kinds[STEP_MIN_PERCENT],
     "fold smaller frames into their callers"},
    NO_MERGE_OPTION(profile),
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stackfilter",
    .summary = "Reshape folded stacks. Options apply in the order given; patterns are PCRE2.",
    .options = options,
    .examples = "  stackfilter --drop '^swapper' --hide '^std::' cpu.folded | flamesvg > cpu.svg\n"
                "  stackfilter --rename 's/^worker-\\d+/worker/' --focus '^parse$' cpu.folded\n",
};

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    bool ok = tool_open_output(&run, run.output_path) &&
              tool_read_folded(&run, diff_mode, &profile) &&
              filter_apply(&profile, steps.at, steps.len, run.threads, &run.diag) &&
              folded_write(&profile, &run.out, run.threads);
    vec_each (step, &steps)
        step_free(step);
    return tool_finish(&run, ok);
}
