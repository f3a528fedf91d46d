#include <sys/stat.h>
#include <unistd.h>

#include "common/tool.h"
#include "counters/convert.h"
#include "counters/report.h"

static struct conversion conversion = {.prefix = "counters."};
static bool in_place;
static bool as_csv;
static bool as_summary;

static const struct option_spec options[] = {
    {"prefix", 0, "TEXT", set_text, &conversion.prefix,
     "convert args with this prefix (default: counters.)"},
    {"keep", 0, NULL, set_flag, &conversion.keep, "keep the original events too"},
    {"in-place", 'i', NULL, set_flag, &in_place,
     "replace each FILE with its conversion, atomically"},
    {"csv", 0, NULL, set_flag, &as_csv, "print the counters' values as CSV, not the trace"},
    {"summary", 0, NULL, set_flag, &as_summary,
     "print each counter's min, mean, max and time of peak"},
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
    if (as_csv)
        return counters_report(in, &run->out, conversion.prefix, REPORT_CSV);
    if (as_summary && isatty(run->out.fd))
        return counters_report(in, &run->out, conversion.prefix, REPORT_SUMMARY_WITH_SPARKLINES);
    if (as_summary)
        return counters_report(in, &run->out, conversion.prefix, REPORT_SUMMARY);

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
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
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

// A file that fails does not stop the others. Returns the exit status.
static int rewrite_all(struct run *run) {
    for (int i = 0; i < run->file_count; i++)
        if (strcmp(run->files[i], "-") == 0)
            usage_error("-i needs the names of files");
    int status = EXIT_SUCCESS;
    for (int i = 0; i < run->file_count; i++)
        if (!rewrite(run, run->files[i]))
            status = EXIT_BAD_INPUT;
    return status;
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    const bool modes[] = {in_place, as_csv, as_summary};
    bool has_several_modes = options_count_given(modes, COUNT_OF(modes)) > 1;
    if (has_several_modes || (in_place && run.output_path))
        usage_error("-i, --csv and --summary do not go together, nor -i with -o");
    if (in_place)
        return rewrite_all(&run);

    if (run.file_count > 1)
        usage_error("several files need -i, which rewrites each");
    bool ok = tool_open_output(&run, run.output_path) && tool_each_input(&run, read_one, &run);
    return tool_finish(&run, ok);
}
