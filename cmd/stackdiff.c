#include "common/tool.h"
#include "compare/normalize.h"
#include "reshape/rename.h"

static struct profile profile;
static enum diff_mode diff_mode;
static bool normalize, even_names;

static const struct option_spec options[] = {
    {"normalize", 'n', NULL, set_flag, &normalize, "scale BEFORE to the total of AFTER"},
    {"strip", 's', NULL, set_flag, &even_names, "even out addresses and serial numbers in names"},
    {"strip-hex", 0, NULL, set_flag, &even_names, "the same as --strip"},
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stackdiff",
    .operands = "BEFORE AFTER",
    .summary = "Pair two folded profiles, giving each stack its weight before and after.",
    .options = options,
    .sums_events = true,
    .examples = "  stackdiff -n old.folded new.folded | flamesvg > change.svg\n"
                "  stackrecord -- ./app | stackdiff baseline.folded - | stacktop --fail-above 2\n",
};

static bool pair(struct run *run) {
    return tool_read_side(run, run->files[0], SIDE_BEFORE, diff_mode, &profile) &&
           tool_read_side(run, run->files[1], SIDE_AFTER, diff_mode, &profile) &&
           (!even_names || profile_rewrite_names(&profile, name_evened)) &&
           (!normalize || diff_normalize(&profile, &run->diag)) &&
           folded_write(&profile, &run->out, run->threads);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    if (run.file_count != 2)
        usage_error("give two files, BEFORE and AFTER");
    if (!strcmp(run.files[0], "-") && !strcmp(run.files[1], "-"))
        usage_error("only one of BEFORE and AFTER can be standard input");
    return tool_finish(&run, tool_open_output(&run, run.output_path) && pair(&run));
}
