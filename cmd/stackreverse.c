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
    .summary = "Turn folded stacks leaf first, so that a function's many callers merge under it.",
    .options = options,
    .examples = "  stackreverse cpu.folded | flamesvg --inverted > callers.svg\n"
                "  stackreverse cpu.folded | grep '^malloc;'\n",
};

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    return tool_finish(&run, tool_open_output(&run, run.output_path) &&
                                 tool_read_folded(&run, diff_mode, &profile) &&
                                 profile_reverse(&profile) &&
                                 folded_write(&profile, &run.out, run.threads));
}
