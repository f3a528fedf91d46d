#include <unistd.h>

#include "common/screen.h"
#include "common/tool.h"
#include "compare/text.h"

enum {
    EXIT_REGRESSION = 3,
    DEFAULT_ROWS = 30,
    DEFAULT_NOISE_ROWS = 10,
    DEFAULT_FLAME_COLUMNS = 80
};

static struct profile profile;
static struct ranking ranking;
static struct sample_log samples;
static struct timeline timeline = {.profile = &profile};
static struct user_part user_part;
static enum diff_mode diff_mode;
static enum rank_key sort_key;
static struct text_style style = {.threshold = 0.5, .columns = SIZE_MAX};
static const char *callers;
static const char *callees;
static bool only_user;
static bool as_flame;
static bool as_tsv;
static bool as_csv;
static bool as_json;
static bool as_markdown;
static bool has_gate; // --fail-above was given
static bool has_threshold;
static weight_t fail_above;

static const char *set_sort(void *target, const char *argument) {
    // The words are in the order of enum rank_key.
    int choice = option_choice(argument, (const char *const[]){"self", "total", "spread", NULL});
    if (choice < 0)
        return "self, total or spread";
    *(enum rank_key *)target = (enum rank_key)choice;
    return NULL;
}

static const char *set_rows(void *target, const char *argument) {
    size_t *rows = target;
    const char *wanted = set_count(rows, argument);
    if (*rows == 0)
        *rows = SIZE_MAX;
    return wanted;
}

static const char *set_gate(void *target, const char *argument) {
    weight_t *percent = target;
    struct str text = str_of(argument);
    str_chop(&text, "%");
    if (weight_parse(text, percent) != NUMBER_OK || *percent < 0)
        return "a percentage, such as 2.5";
    has_gate = true;
    return NULL;
}

static const char *set_threshold(void *target, const char *argument) {
    has_threshold = true;
    return set_percent(target, argument);
}

static const char *set_step(void *target, const char *argument) {
    if (!timeline_parse_step(str_of(argument), target))
        return "a length of time in ns, us, ms or s, such as 100ms";
    return NULL;
}

static const struct option_spec options[] = {
    {"sort", 0, "self|total|spread", set_sort, &sort_key, "rank by this column (default: self)"},
    {"rows", 'n', "N", set_rows, &style.rows, "print N rows, or all if N is 0 (a table has 30)"},
    {"callers", 0, "NAME", set_text, &callers, "print the tree of this function's callers"},
    {"callees", 0, "NAME", set_text, &callees, "print the tree of what this function calls"},
    {"threshold", 0, "PERCENT", set_threshold, &style.threshold,
     "leave smaller branches out of a tree (default: 0.5)"},
    {"flame", 0, NULL, set_flag, &as_flame, "draw an icicle graph, at most -n frames deep"},
    {"timeline", 0, "INTERVAL", set_step, &timeline.step,
     "print a row for each interval, such as 100ms"},
    {"user", 0, NULL, set_flag, &only_user, "charge the kernel's weight to the last user frame"},
    {"tsv", 0, NULL, set_flag, &as_tsv, "print exact numbers, separated by tabs"},
    {"csv", 0, NULL, set_flag, &as_csv, "print exact numbers as CSV, safe for a spreadsheet"},
    {"json", 0, NULL, set_flag, &as_json, "print exact numbers as JSON"},
    {"markdown", 0, NULL, set_flag, &as_markdown, "print the table for a pull request"},
    {"fail-above", 0, "PERCENT", set_gate, &fail_above,
     "exit 3 if a self weight really grew by this % of all"},
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stacktop",
    .summary = "Rank the functions of folded stacks or events, or the changes of a diff.",
    .options = options,
    .sums_events = true,
    .examples = "  stacktop --sort spread cpu.folded\n"
                "  stacktop --callers malloc cpu.folded\n"
                "  stacktop --flame --callees main cpu.folded\n"
                "  stackrecord --off-cpu -- ./app | stacktop --user\n"
                "  stackcollapse --events perf.data | stacktop --timeline 100ms\n"
                "  stackdiff old-runs/ new-runs/ | stacktop --markdown --fail-above 2\n",
};

// Returns how many of the options that replace the table were given.
static size_t count_other_forms(void) {
    const bool given[] = {as_tsv, as_csv, as_json, callers != NULL, callees != NULL};
    return options_count_given(given, COUNT_OF(given));
}

static void settle_style(const struct run *run) {
    style.threads = run->threads;
    if (isatty(run->out.fd)) {
        style.columns = screen_columns(run->out.fd);
        style.color = screen_wants_color();
        style.bars = true;
    }
    if (as_flame) {
        style.columns = screen_columns(run->out.fd);
        if (style.columns == SIZE_MAX)
            style.columns = DEFAULT_FLAME_COLUMNS;
    }
    bool is_table = !as_flame && !count_other_forms();
    style.noise_rows = style.rows ? style.rows : DEFAULT_NOISE_ROWS;
    if (!style.rows)
        style.rows = is_table ? DEFAULT_ROWS : SIZE_MAX;
}

static bool write_report(struct output *out) {
    if (as_tsv)
        return tsv_write(&ranking, &style, out);
    if (as_csv)
        return csv_write(&ranking, &style, out);
    if (as_json)
        return json_write(&ranking, &style, out);
    if (as_markdown)
        return markdown_write(&ranking, &style, out);
    out->hides_controls = false; // these forms clean their text, and add colour
    if (as_flame)
        return icicle_write(&profile, callers ? callers : callees, callers != NULL, &style, out);
    if (callers)
        return call_tree_write(&profile, callers, true, &style, out);
    if (callees)
        return call_tree_write(&profile, callees, false, &style, out);
    return table_write(&ranking, &style, out);
}

static bool find_user_part(struct diag *diag) {
    if (!user_part_init(&user_part, &profile))
        return false;
    if (!user_part.knows_kernel)
        diag_warn(diag, "--user recognised no kernel frames in the input; if there are "
                        "some, mark them with: stackcollapse --kernel");
    return true;
}

static bool write_timeline(struct output *out) {
    if (as_tsv)
        return timeline_tsv_write(&timeline, out);
    if (as_csv)
        return timeline_csv_write(&timeline, out);
    if (as_json)
        return timeline_json_write(&timeline, out);
    out->hides_controls = false; // the table cleans its text, and adds colour
    return timeline_table_write(&timeline, &style, out);
}

static bool report_timeline(struct run *run) {
    if (!tool_read_profile(run, diff_mode, &profile, &samples))
        return false;
    if (only_user) {
        if (!find_user_part(&run->diag))
            return false;
        timeline.user_part = &user_part;
    }
    settle_style(run);
    return timeline_build(&timeline, &samples, &run->diag) && write_timeline(&run->out);
}

static bool report(struct run *run) {
    if (timeline.step)
        return report_timeline(run);
    if (!tool_read_profile(run, diff_mode, &profile, NULL))
        return false;
    if (has_gate && !profile_is_diff(&profile))
        return diag_fail(&run->diag, "--fail-above needs a diff; run: stackdiff BEFORE AFTER | "
                                     "stacktop --fail-above PERCENT");
    if (only_user) {
        if (!find_user_part(&run->diag) || !user_part_cut_all(&user_part, &profile))
            return false;
    }
    settle_style(run);
    if (!ranking_build(&ranking, &profile, sort_key, &run->diag) || !ranking_judge(&ranking))
        return false;
    return write_report(&run->out);
}

static void suggest_verdict(struct diag *diag) {
    if (profile_is_diff(&profile) && !noise_is_known(&profile))
        diag_warn(diag, "these changes may be noise; for a verdict, give stackdiff two folders of "
                        "runs, or profiles from stackrecord or stackcollapse --header");
}

// Returns what the gate's message adds about noise.
static const char *describe_certainty(void) {
    if (!ranking.is_judged)
        return "";
    if (noise_covers_runs(&profile))
        return ", and beyond the noise of these runs";
    return ", and beyond sampling noise; variation between runs is not covered";
}

static void describe_regression(const struct function *worst, struct diag *diag) {
    if (ranking.total.before <= 0) {
        diag_describe(diag, "%.200s grew, and nothing was there before; check the first profile",
                      worst->name.ptr);
        return;
    }
    weight_t growth = worst->after[RANK_SELF] - worst->before[RANK_SELF];
    diag_describe(
        diag, "%.200s grew by %.2f%% of the total before, which is more than --fail-above allows%s",
        worst->name.ptr, weight_percent(growth, ranking.total.before), describe_certainty());
}

// Returns the exit status that --fail-above asks for.
static int check_gate(struct diag *diag) {
    const struct function *worst = ranking_find_regression(&ranking, fail_above);
    if (!worst)
        return EXIT_SUCCESS;
    describe_regression(worst, diag);
    say(diag_take_error(diag));
    return EXIT_REGRESSION;
}

static void check_usage(void) {
    if (count_other_forms() > 1)
        usage_error("give only one of --tsv, --csv, --json, --callers and --callees");
    const bool not_for_markdown[] = {count_other_forms() > 0, as_flame, timeline.step != 0};
    if (as_markdown && options_count_given(not_for_markdown, COUNT_OF(not_for_markdown)))
        usage_error("--markdown prints the table of functions; leave out --callees, --callers, "
                    "--csv, --flame, --json, --timeline and --tsv");
    const bool not_for_flame[] = {
        as_tsv, as_csv, as_json, timeline.step != 0, has_threshold, sort_key != RANK_SELF};
    if (as_flame && options_count_given(not_for_flame, COUNT_OF(not_for_flame)))
        usage_error("--flame draws every frame that is wide enough, heaviest first; "
                    "leave out --csv, --json, --sort, --threshold, --timeline and --tsv");
    const bool for_ranking[] = {callers != NULL, callees != NULL, has_gate, style.rows != 0,
                                sort_key != RANK_SELF};
    if (timeline.step && options_count_given(for_ranking, COUNT_OF(for_ranking)))
        usage_error("--timeline prints every interval, with its top function by self weight; "
                    "leave out --callers, --callees, --fail-above, --rows and --sort");
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    check_usage();
    bool ok = tool_open_output(&run, run.output_path) && report(&run);
    bool is_on_terminal = ok && isatty(run.out.fd);
    int status = tool_finish(&run, ok);
    if (status == EXIT_SUCCESS && is_on_terminal)
        suggest_verdict(&run.diag);
    if (status != EXIT_SUCCESS || !has_gate)
        return status;
    return check_gate(&run.diag);
}
