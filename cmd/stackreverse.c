#include "common/tool.h"
#include "reshape/reverse.h"

static struct profile profile;
static enum diff_mode diff_mode;

static const struct option_spec options[] = {
    NO_MERGE_OPTION(profile),
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stackreverse",
    .summary = "Turn stacks leaf first, so that a function's many callers merge under it.",
    .options = options,
    .examples = "  stackreverse cpu.folded | flamesvg --inverted > callers.svg\n"
                "  stackreverse cpu.folded | grep '^malloc;'\n",
};

static bool reverse_profile(struct profile *whole, int threads, void *context) {
    (void)threads;
    (void)context;
    return profile_reverse(whole);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    const struct reshaping reshaping = {.edit_profile = reverse_profile,
                                        .edit_stack = reverse_stack};
    bool ok = tool_open_output(&run, run.output_path) &&
              tool_reshape(&run, diff_mode, &profile, &reshaping);
    return tool_finish(&run, ok);
}
