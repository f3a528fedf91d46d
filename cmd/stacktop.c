#include <sys/ioctl.h>
#include <unistd.h>

#include "common/tool.h"
#include "compare/text.h"

enum { EXIT_REGRESSION = 3, DEFAULT_ROWS = 30 };

static struct profile profile;
static struct ranking ranking;
static enum diff_mode diff_mode;
static enum rank_key sort_key;
static struct text_style style = {.threshold = 0.5, .columns = SIZE_MAX};
static const char *callers, *callees;
static bool as_tsv, as_csv, as_json;
static weight_t fail_above = -1;

static const char *set_sort(void *target, const char *argument) {
    int choice = option_choice(argument, (const char *const[]){"self", "total", "spread", NULL});
    *(enum rank_key *)target = (enum rank_key)MAX(choice, 0);
    return choice < 0 ? "self, total or spread" : NULL;
}

static const char *set_rows(void *target, const char *argument) {
    const char *wanted = set_count(target, argument);
    if (!*(size_t *)target)
        *(size_t *)target = SIZE_MAX;
    return wanted;
}

static const char *set_gate(void *target, const char *argument) {
    struct str text = str_of(argument);
    str_chop(&text, "%");
    return weight_parse(text, target) == NUMBER_OK && *(weight_t *)target >= 0
               ? NULL
               : "a percentage, such as 2.5";
}

static const struct option_spec options[] = {
    {"sort", 0, "self|total|spread", set_sort, &sort_key, "what to rank by (self)"},
    {"rows", 'n', "N", set_rows, &style.rows, "print N rows (30 in the table); 0 is all"},
    {"callers", 0, "NAME", set_text, &callers, "print the tree of this function's callers"},
    {"callees", 0, "NAME", set_text, &callees, "print the tree of what it calls"},
    {"threshold", 0, "PERCENT", set_percent, &style.threshold,
     "leave smaller branches out of a tree (0.5)"},
    {"tsv", 0, NULL, set_flag, &as_tsv, "print exact numbers, separated by tabs"},
    {"csv", 0, NULL, set_flag, &as_csv, "print them for a spreadsheet, with formulas disarmed"},
    {"json", 0, NULL, set_flag, &as_json, "print them as JSON"},
    {"fail-above", 0, "PERCENT", set_gate, &fail_above,
     "exit 3 if a self weight grew by more of the total"},
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "stacktop",
    .summary = "Rank the functions of folded stacks, or the changes of a diff.",
    .options = options,
    .examples = "  stacktop --sort spread cpu.folded\n"
                "  stacktop --callers malloc cpu.folded\n"
                "  stackdiff -n old.folded new.folded | stacktop --fail-above 2\n",
};

static void suit_terminal(int fd) {
    struct winsize window;
    uint64_t columns;
    if (!isatty(fd))
        return;
    if (str_to_u64(str_of(getenv("COLUMNS")), &columns) && columns)
        style.columns = columns;
    else if (!ioctl(fd, TIOCGWINSZ, &window) && window.ws_col)
        style.columns = window.ws_col;
    style.color = !str_of(getenv("NO_COLOR")).len && !str_is(str_of(getenv("TERM")), "dumb");
}

static bool report(struct run *run) {
    if (!tool_read_folded(run, diff_mode, &profile))
        return false;
    if (fail_above >= 0 && !profile_is_diff(&profile))
        return diag_fail(&run->diag, "--fail-above needs a diff; run: stackdiff BEFORE AFTER | "
                                     "stacktop --fail-above PERCENT");
    bool as_tree = callers || callees;
    suit_terminal(run->out.fd);
    style.threads = run->threads;
    if (!style.rows)
        style.rows = as_tsv || as_csv || as_json || as_tree ? SIZE_MAX : DEFAULT_ROWS;
    if (!ranking_build(&ranking, &profile, sort_key, &run->diag))
        return false;
    if (as_tsv)
        return tsv_write(&ranking, &style, &run->out);
    if (as_csv)
        return csv_write(&ranking, &style, &run->out);
    if (as_json)
        return json_write(&ranking, &style, &run->out);
    run->out.hides_controls = false; // the table and the tree clean their text, and add colour
    if (as_tree)
        return call_tree_write(&profile, callers ? callers : callees, callers != NULL, &style,
                               &run->out);
    return table_write(&ranking, &style, &run->out);
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    if (as_tsv + as_csv + as_json + !!callers + !!callees > 1)
        usage_error("give only one of --tsv, --csv, --json, --callers and --callees");
    int status = tool_finish(&run, tool_open_output(&run, run.output_path) && report(&run));
    const struct function *worst =
        status || fail_above < 0 ? NULL : ranking_find_regression(&ranking, fail_above);
    if (!worst)
        return status;
    if (ranking.total.before > 0)
        diag_describe(
            &run.diag,
            "%.200s grew by %.2f%% of the total before, which is more than --fail-above allows",
            worst->name.ptr,
            weight_percent(worst->after[RANK_SELF] - worst->before[RANK_SELF],
                           ranking.total.before));
    else
        diag_describe(&run.diag,
                      "%.200s grew, and nothing was there before; check the first profile",
                      worst->name.ptr);
    say(diag_take_error(&run.diag));
    return EXIT_REGRESSION;
}
