#include <unistd.h>

#include "common/tool.h"
#include "common/version.h"
#include "write/export.h"

#define FORMAT_NAMES "pprof, speedscope or chrome"

static const struct writer *writer;
static struct profile profile;
static struct sample_log samples;
static enum diff_mode diff_mode;

static const char *set_writer(void *target, const char *argument) {
    static const struct writer *const writers[] = {&pprof_writer, &speedscope_writer,
                                                   &chrome_writer};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (strcmp(argument, writers[i]->name) == 0) {
            *(const struct writer **)target = writers[i];
            return NULL;
        }
    }
    return FORMAT_NAMES;
}

static const struct option_spec options[] = {
    {"to", 0, "FORMAT", set_writer, (void *)&writer, "write " FORMAT_NAMES " (for Perfetto)"},
    NO_MERGE_OPTION(profile),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stackexport",
    .operands = "--to FORMAT [FILE]...",
    .summary = "Write folded stacks or events for pprof, speedscope or Perfetto.",
    .options = options,
    .examples = "  stackexport --to pprof cpu.folded -o cpu.pb.gz\n"
                "  stackcollapse --events perf.data | stackexport --to chrome -o trace.json\n",
    .sums_events = true,
};

static bool export_files(struct run *run) {
    if (!tool_open_output(run, run->output_path))
        return false;
    if (writer->is_binary && isatty(run->out.fd))
        return diag_fail(&run->diag, "%s is binary, and the output is a terminal; give -o FILE",
                         writer->name);

    samples.keeps_places = writer->needs_places;
    samples.keeps_fields = writer->needs_fields;
    if (!tool_read_profile(run, diff_mode, &profile, &samples))
        return false;
    if (!export_gather(&profile, &samples, &run->diag))
        return false;
    const struct export_job job = {.profile = &profile,
                                   .log = &samples,
                                   .producer = "stacktools@" STACKTOOLS_VERSION,
                                   .out = &run->out,
                                   .diag = &run->diag};
    return writer->write(&job);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    if (!writer)
        usage_error("say which format to write, with --to " FORMAT_NAMES);
    return tool_finish(&run, export_files(&run));
}
