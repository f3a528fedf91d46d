#include <stdio.h>

#include "base/memory.h"
#include "common/run_folder.h"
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
    .summary = "Pair two profiles, or two folders of runs, giving each stack its weights.",
    .options = options,
    .sums_events = true,
    .examples = "  stackdiff -n old.folded new.folded | flamesvg > change.svg\n"
                "  stackdiff old-runs/ new-runs/ | stacktop --fail-above 2\n"
                "  stackrecord -- ./app | stackdiff baseline.folded - | stacktop --fail-above 2\n",
};

// Reads one run of a folder, and tells whether it states a unit.
static bool read_run(struct run *run, char *path, size_t column, bool *has_unit) {
    struct profile_header earlier = {.unit = profile.header.unit};
    profile.header.unit = NULL;
    // A file of which only some lines are stacks is a stray or a broken run. Either would pass for
    // noise.
    bool was_strict = run->diag.strict;
    run->diag.strict = true;
    bool ok = tool_read_column(run, path, column, diff_mode, &profile);
    run->diag.strict = was_strict;

    *has_unit = profile.header.unit != NULL;
    if (ok)
        ok = profile_header_set_unit(&earlier, str_of(profile.header.unit), path, &run->diag);
    free(profile.header.unit);
    profile.header.unit = earlier.unit;
    return ok;
}

// Adds to the description of a failure why the file was read at all.
static bool blame_folder(const char *folder, struct diag *diag) {
    if (memory_was_exhausted())
        return false; // no file is to blame
    char reason[MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", diag_take_error(diag));
    return diag_fail(diag, "%s (each file in %s must be a whole run; move any other out)", reason,
                     folder);
}

static bool read_side(struct run *run, const struct run_list *side, size_t first_column) {
    char **paths = side->paths.at;
    if (!side->folder)
        return tool_read_column(run, paths[0], first_column, diff_mode, &profile);

    const char *with_unit = NULL;
    const char *without_unit = NULL;
    for (size_t i = 0; i < side->paths.len; i++) {
        bool has_unit;
        if (!read_run(run, paths[i], first_column + i, &has_unit))
            return blame_folder(side->folder, &run->diag);
        if (has_unit)
            with_unit = paths[i];
        else
            without_unit = paths[i];
    }
    if (with_unit && without_unit)
        return diag_fail(&run->diag,
                         "%s: this states no unit, but %s is in %s; move it out of the folder, or "
                         "add `# unit: %s` if it is such a run",
                         without_unit, with_unit, profile.header.unit, profile.header.unit);
    return true;
}

// Returns whether a run has a stack in common with any of the `count` runs from `first` on.
static bool shares_a_stack(size_t column, size_t first, size_t count) {
    for (size_t i = 0; i < profile.rows.len; i++) {
        const weight_t *weights = profile_row(&profile, i)->weights;
        if (!weights[column])
            continue;
        for (size_t other = first; other < first + count; other++)
            if (other != column && weights[other])
                return true;
    }
    return false;
}

// Any line that ends in a number reads as a stack, so a note can get this far.
static bool check_alike(const struct run_list *side, size_t first_column, struct diag *diag) {
    size_t count = side->paths.len;
    if (count == 1)
        return true;
    for (size_t i = 0; i < count; i++) {
        if (shares_a_stack(first_column + i, first_column, count))
            continue;
        if (!diag_loss(diag,
                       "%s: this has no stack in common with the other runs; if it is not a run "
                       "of the same program, move it out of the folder",
                       side->paths.at[i]))
            return false;
    }
    return true;
}

static bool pair(struct run *run, const struct run_list *before, const struct run_list *after) {
    struct runs runs = {before->paths.len, after->paths.len};
    if (!profile_set_columns(&profile, runs))
        return false;
    if (!read_side(run, before, 0) || !read_side(run, after, runs.before))
        return false;
    if (before->folder || after->folder)
        profile.header.runs = runs;

    if (even_names && !profile_rewrite_names(&profile, name_evened))
        return false;
    if (!check_alike(before, 0, &run->diag) || !check_alike(after, runs.before, &run->diag))
        return false;
    if (normalize && !diff_normalize(&profile, &run->diag))
        return false;
    return folded_write(&profile, &run->out, run->threads);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    if (run.file_count != 2)
        usage_error("give two files, BEFORE and AFTER, or two folders of runs");
    if (!strcmp(run.files[0], "-") && !strcmp(run.files[1], "-"))
        usage_error("only one of BEFORE and AFTER can be standard input");

    // The folders are listed first, as the output's temporary file may come to lie in one.
    struct run_list before = {0};
    struct run_list after = {0};
    bool ok = run_list_find(&before, run.files[0], &run.diag) &&
              run_list_find(&after, run.files[1], &run.diag) &&
              tool_open_output(&run, run.output_path) && pair(&run, &before, &after);
    run_list_free(&before);
    run_list_free(&after);
    return tool_finish(&run, ok);
}
