#include <sys/stat.h>
#include <unistd.h>

#include "common/tool.h"
#include "counters/convert.h"
#include "counters/report.h"

static struct conversion conversion = {.prefix = "counters."};
static bool in_place, as_csv, as_summary;

static const struct option_spec options[] = {
    {"prefix", 0, "TEXT", set_text, &conversion.prefix,
     "what the names of metric args start with (counters.)"},
    {"keep", 0, NULL, set_flag, &conversion.keep, "keep the original events too"},
    {"in-place", 'i', NULL, set_flag, &in_place, "rewrite each FILE, atomically"},
    {"csv", 0, NULL, set_flag, &as_csv, "print the samples as a table instead"},
    {"summary", 0, NULL, set_flag, &as_summary,
     "print each counter's min, mean, max and peak instead"},
    {0},
};

static const struct tool tool = {
    .name = "trace2counters",
    .summary = "Copy a Chrome trace, turning metric events into Perfetto counter tracks.",
    .options = options,
    .examples = "  trace2counters trace.json -o counters.json\n"
                "  trace2counters -i traces/*.json\n"
                "  trace2counters --summary trace.json.gz\n",
};

static bool read_one(struct input *in, void *context) {
    struct run *run = context;
    if (as_csv || as_summary)
        return counters_report(in, &run->out, conversion.prefix,
                               as_csv                ? REPORT_CSV
                               : isatty(run->out.fd) ? REPORT_SUMMARY_WITH_SPARKLINES
                                                     : REPORT_SUMMARY);
    if (!counters_convert(in, &run->out, &conversion))
        return false;
    if (!conversion.changed)
        diag_warn(&run->diag,
                  "%s: nothing to convert: no new instant event has args that start with %s",
                  in->name, conversion.prefix);
    return true;
}

// Converts a file into run->out, which is to replace it.
static bool convert_original(struct run *run, const char *path, struct original *original) {
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return diag_fail(&run->diag, "%s: -i rewrites only regular files", path);
    if (!original_open(original, path, &run->diag) || !tool_open_output(run, path))
        return false;
    if (!run->out.temporary)
        return diag_fail(&run->diag, "%s: -i needs a file's own name, not a descriptor's", path);
    run->out.original = original;
    struct input in;
    bool ok = input_open(&in, path, &run->diag) && output_compress(&run->out, in.compression) &&
              counters_convert(&in, &run->out, &conversion);
    input_close(&in);
    return ok;
}

static bool rewrite(struct run *run, const char *path) {
    struct original original = {.fd = -1};
    bool ok = convert_original(run, path, &original);
    if (ok && !conversion.changed)
        tool_drop_output(run);
    else
        ok = tool_close_output(run, ok);
    original_close(&original);
    if (!ok)
        return false;
    diag_warn(&run->diag, "%s: %" PRIu64 " counter%s", path, conversion.added,
              plural(conversion.added));
    return true;
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    if (in_place + as_csv + as_summary > 1 || (in_place && run.output_path))
        usage_error("-i, --csv and --summary do not go together, nor -i with -o");
    if (!in_place && run.file_count > 1)
        usage_error("several files need -i, which rewrites each");
    if (!in_place)
        return tool_finish(&run, tool_open_output(&run, run.output_path) &&
                                     tool_each_input(&run, read_one, &run));
    for (int i = 0; i < run.file_count; i++)
        if (!strcmp(run.files[i], "-"))
            usage_error("-i needs the names of files");
    bool all_ok = true;
    for (int i = 0; i < run.file_count; i++)
        all_ok &= rewrite(&run, run.files[i]);
    return all_ok ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
