#include <unistd.h>

#include "annotate/gather.h"
#include "annotate/listing.h"
#include "common/reading.h"
#include "common/screen.h"
#include "common/sources.h"

enum { DEFAULT_LISTINGS = 10, DEFAULT_ROWS = 30, DEFAULT_CONTEXT = 3 };

// Unless it is asked for, a function with less of the total than this has no listing.
static const double LEAST_PERCENT = 1;

static struct binary_set binaries;
static struct read_options settings = {.reading.kept_binaries = &binaries};
static struct profile profile;
static struct gathered_samples samples;
static struct annotation annotation = {.profile = &profile};
static struct source_search source_search;
static struct listing listing = {.annotation = &annotation,
                                 .style = {.context = DEFAULT_CONTEXT, .columns = SIZE_MAX}};
static function_choice functions;
static const char *pattern_text;
static struct pattern *pattern;
static size_t most_functions; // 0 until -n is given
static enum asm_syntax syntax;
static bool shows_source, shows_asm, shows_spills, as_tsv, as_folded;

static const char *set_most(void *target, const char *argument) {
    size_t *most = target;
    const char *wanted = set_count(most, argument);
    if (*most == 0)
        *most = SIZE_MAX;
    return wanted;
}

static const char *set_context(void *target, const char *argument) {
    if (!strcmp(argument, "all")) {
        *(size_t *)target = SIZE_MAX;
        return NULL;
    }
    return set_count(target, argument) ? "a whole number, or all" : NULL;
}

static const char *set_syntax(void *target, const char *argument) {
    // The words are in the order of enum asm_syntax.
    int choice = option_choice(argument, (const char *const[]){"att", "intel", NULL});
    if (choice < 0)
        return "att or intel";
    *(enum asm_syntax *)target = (enum asm_syntax)choice;
    return NULL;
}

static const struct option_spec options[] = {
    {"function", 0, "PATTERN", set_text, &pattern_text,
     "list the functions that match, not the hottest"},
    {"functions", 'n', "N", set_most, &most_functions,
     "list N functions, or all if N is 0 (default: 10)"},
    {"source", 0, NULL, set_flag, &shows_source, "list source lines"},
    {"asm", 0, NULL, set_flag, &shows_asm, "list instructions"},
    {"spills", 0, NULL, set_flag, &shows_spills,
     "rank by stack loads and stores; with --asm, mark them"},
    {"tsv", 0, NULL, set_flag, &as_tsv, "print --source, --asm or --spills as a table"},
    {"folded", 0, NULL, set_flag, &as_folded, "with --spills, print stacks for a flame graph"},
    {"context", 0, "N", set_context, &listing.style.context,
     "show N lines around a hot one (default: 3), or all"},
    {"syntax", 0, "att|intel", set_syntax, &syntax,
     "write x86-64 code in this syntax (default: att)"},
    {"source-dir", 0, "DIR", add_source_directory, &source_search, "look for moved sources in DIR"},
    {"prefix-map", 0, "OLD=NEW", add_source_prefix, &source_search,
     "look under NEW for sources recorded under OLD"},
    READING_OPTIONS(settings),
    {0},
};

static const struct tool tool = {
    .name = "stackannotate",
    .summary = "List the source lines and instructions of hot functions, with their weights.",
    .options = options,
    .examples = "  stackannotate perf.data\n"
                "  stackannotate --asm --spills --function parse_json perf.data\n"
                "  stackcollapse --events --locations perf.data | stackfilter --keep load |\n"
                "      stackannotate\n",
};

static bool ranks_spills(void) {
    return shows_spills && !shows_asm;
}

static void check_usage(void) {
    bool has_other_form = shows_source || shows_asm || as_tsv;
    if (as_folded && (!shows_spills || has_other_form))
        usage_error("--folded needs --spills, and goes with none of --source, --asm and --tsv");
    if (as_folded && (pattern_text || most_functions))
        usage_error("--folded prints all stacks; choose among them with stackfilter");
    if (ranks_spills() && shows_source)
        usage_error("--spills marks instructions, not lines; add --asm, or leave out --source");
    if (as_tsv && !ranks_spills() && shows_source == shows_asm)
        usage_error("--tsv needs one of --source, --asm and --spills");
}

static void compile_pattern(void) {
    if (!pattern_text)
        return;
    struct pattern_fault fault;
    pattern = pattern_compile(str_of(pattern_text), false, &fault);
    if (!pattern && fault.message[0])
        usage_error("the pattern '%s' is wrong at column %zu: %s", pattern_text, fault.offset + 1,
                    fault.message);
}

static bool read_one(struct input *in, void *context) {
    return read_input(in, settings.format, context);
}

// The annotation borrows from the collector, which therefore stays.
static bool read_annotation(struct run *run) {
    static struct collector *collector;
    settings.sink = gather_sink(&samples);
    settings.header = true;
    if (!as_folded) // whose stacks are as stackcollapse prints them
        settings.inlining = INLINE_YES;
    collector = collector_new(&settings, &profile, NULL, &run->diag);
    if (!collector || !tool_each_input(run, read_one, collector) || !collector_finish(collector))
        return false;
    const struct reading_options *reading = &settings.reading;
    annotation.library =
        code_library_new(&reading->search, reading->jit_directory, syntax, &run->diag);
    if (!annotation.library)
        return false;
    code_library_borrow(annotation.library, &binaries);
    return gather_annotation(&samples, as_folded, &annotation, &run->diag);
}

static bool choose_functions(struct diag *diag) {
    if (pattern_text && !pattern)
        return false;
    // A caller's lines have totals, even if it never ran itself.
    bool needs_self = !(as_tsv && shows_source);
    if (!annotation_choose(&annotation, pattern, needs_self, &functions, diag))
        return false;
    if (pattern && !functions.len)
        return diag_fail(diag, "no sampled function matches '%s'; stacktop lists their names",
                         pattern_text);
    return true;
}

static size_t count_listings(void) {
    if (most_functions)
        return MIN(functions.len, most_functions);
    if (pattern || as_tsv)
        return functions.len;
    size_t count = MIN(functions.len, DEFAULT_LISTINGS);
    for (; count > 1; count--) {
        weight_t self = weight_abs(functions.at[count - 1]->self);
        if (!annotation.total ||
            weight_percent(self, weight_abs(annotation.total)) >= LEAST_PERCENT)
            break;
    }
    return count;
}

static bool write_assembly(const struct hot_function *function) {
    return asm_listing_write(&listing, function, shows_spills) &&
           source_explain(&listing, function);
}

// Writes source where there is some, else assembly, and else whatever weights there are.
static bool write_best_listing(const struct hot_function *function) {
    bool has_source;
    if (!source_is_at_hand(&listing, function, &has_source))
        return false;
    bool has_only_lines = function->lines.len && !function->routine;
    if (has_source || has_only_lines || !function->addresses.len)
        return source_listing_write(&listing, function);
    return write_assembly(function);
}

static bool write_listing(const struct hot_function *function) {
    if (!shows_source && !shows_asm)
        return write_best_listing(function);
    if (!shows_source)
        return write_assembly(function);
    if (!source_listing_write(&listing, function))
        return false;
    return !shows_asm || asm_listing_write(&listing, function, shows_spills);
}

static bool write_listings(void) {
    size_t count = count_listings();
    listing_grand_total(&listing);
    for (size_t i = 0; i < count; i++)
        if (!write_listing(functions.at[i]))
            return false;
    size_t rest = functions.len - count;
    if (rest)
        buf_printf(&listing.out->buf, "\n%zu more function%s; -n 0 shows all\n", rest,
                   plural(rest));
    return true;
}

static bool write_table(void) {
    functions.len = count_listings();
    if (shows_source)
        return source_table_write(&listing, &functions);
    return asm_table_write(&listing, &functions);
}

static void settle_style(struct output *out) {
    listing.out = out;
    listing.style.rows = as_tsv ? SIZE_MAX : DEFAULT_ROWS;
    if (most_functions)
        listing.style.rows = most_functions;
    if (as_tsv || as_folded || !isatty(out->fd))
        return;
    out->hides_controls = false; // listings clean their text, and add colour
    listing.style.columns = screen_columns(out->fd);
    listing.style.color = screen_wants_color();
}

static bool report(struct run *run) {
    settle_style(&run->out);
    listing.files = source_files_new(&source_search, &run->diag);
    if (!listing.files || !read_annotation(run) || !choose_functions(&run->diag))
        return false;
    if (as_folded)
        return spills_folded_write(&listing, run->threads);
    if (ranks_spills())
        return spills_ranking_write(&listing, &functions, as_tsv);
    return as_tsv ? write_table() : write_listings();
}

int main(int argc, char **argv) {
    struct run run;
    tool_start(&run, &tool, argc, argv);
    reading_start(&run, &settings);
    check_usage();
    compile_pattern();
    return tool_finish(&run, tool_open_output(&run, run.output_path) && report(&run));
}
