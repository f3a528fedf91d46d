#include <strings.h>

#include "common/sources.h"
#include "common/tool.h"
#include "draw/palette.h"
#include "draw/svg.h"
#include "draw/xml.h"

static struct profile profile;
static enum diff_mode diff_mode;
static bool keep_palette;
static bool hash_colors;
static bool embeds_source;
static struct source_search source_search;
static struct style style = {
    .font = "Verdana",
    .name_type = "Function:",
    .width = 1200,
    .frame_height = 16,
    .font_size = 12,
    .font_width = 0.59,
    .min_width = 0.1,
    .factor = WEIGHT_ONE,
    .noise = 1,
};

static const char *set_width(void *target, const char *argument) {
    double *width = target;
    bool is_number = !set_positive(width, argument);
    if (!is_number || *width <= 2 * SIDE_MARGIN)
        return "a number of pixels above 20";
    return NULL;
}

static const char *set_min_width(void *target, const char *argument) {
    style.min_width_is_percent = strchr(argument, '%') != NULL;
    return set_percent(target, argument);
}

static const char *set_noise(void *target, const char *argument) {
    style.has_noise = true;
    return set_percent(target, argument);
}

static const char *set_weight(void *target, const char *argument) {
    weight_t *weight = target;
    if (weight_parse(str_of(argument), weight) != NUMBER_OK || *weight <= 0)
        return "a number above 0";
    return NULL;
}

static const char *set_palette(void *target, const char *argument) {
    const struct palette *palette = palette_named(argument);
    if (!palette)
        return PALETTE_NAMES;
    *(const struct palette **)target = palette;
    return NULL;
}

static const char *set_background(void *target, const char *argument) {
    if (!background_parse(argument, target))
        return "yellow, blue, green, grey or #rrggbb";
    style.has_background = true;
    return NULL;
}

// Sets a flag by one of two words. Returns false if the argument is neither.
static bool choose_flag(bool *flag, const char *argument, const char *off, const char *on) {
    *flag = strcmp(argument, on) == 0;
    return *flag || strcmp(argument, off) == 0;
}

static const char *set_sort(void *target, const char *argument) {
    if (!choose_flag(target, argument, "name", "weight"))
        return "name or weight";
    return NULL;
}

static const char *set_diff_color(void *target, const char *argument) {
    if (!choose_flag(target, argument, "inclusive", "self"))
        return "inclusive or self";
    return NULL;
}

static const char *set_encoding(void *target, const char *argument) {
    bool is_default = strcasecmp(argument, "utf-8") == 0 || strcasecmp(argument, "utf8") == 0;
    if (is_default)
        return set_text(target, NULL);
    if (!xml_encoding_usable(argument))
        return "an encoding that includes ASCII, such as ISO-8859-1";
    return set_text(target, argument);
}

static const struct option_spec options[] = {
    {"reverse", 0, NULL, set_flag, &style.reverse, "merge stacks from the leaf, to show callers"},
    {"inverted", 0, NULL, set_flag, &style.inverted, "put the root at the top (an icicle graph)"},
    {"flamechart", 0, NULL, set_flag, &style.is_chart,
     "draw in input order, or at the events' times"},
    {"no-merge", 0, NULL, set_flag, &style.is_chart, "the same as --flamechart"},
    {"sort", 0, "name|weight", set_sort, &style.heaviest_first,
     "order a frame's children this way (default: name)"},
    {"static", 0, NULL, set_flag, &style.is_static, "leave out the profile and the viewer"},
    {"source", 0, NULL, set_flag, &embeds_source, "embed the hot source lines, for the viewer"},
    {"source-dir", 0, "DIR", add_source_directory, &source_search,
     "look in DIR for source files that have moved"},
    {"prefix-map", 0, "OLD=NEW", add_source_prefix, &source_search,
     "look under NEW for sources recorded under OLD"},
    {"title", 0, "TEXT", set_text, &style.title, "set the heading"},
    {"subtitle", 0, "TEXT", set_text, &style.subtitle, "add a line under the heading"},
    {"notes", 0, "TEXT", set_text, &style.notes, "add a comment to the file"},
    {"countname", 0, "TEXT", set_text, &style.count_name,
     "name the unit (default: the input's, or samples)"},
    {"nametype", 0, "TEXT", set_text, &style.name_type,
     "label names with TEXT (default: Function:)"},
    {"nameattr", 0, "FILE", set_text, &style.attributes_path,
     "read links and attributes for frames from FILE"},
    {"width", 0, "PIXELS", set_width, &style.width, "set the width of the image (default: 1200)"},
    {"height", 0, "PIXELS", set_positive, &style.frame_height,
     "set the height of a frame (default: 16)"},
    {"minwidth", 0, "PIXELS", set_min_width, &style.min_width,
     "omit frames under PIXELS or N% wide (default: 0.1)"},
    {"fonttype", 0, "FONT", set_text, &style.font, "set the font (default: Verdana)"},
    {"fontsize", 0, "PIXELS", set_positive, &style.font_size,
     "set the size of the font (default: 12)"},
    {"fontwidth", 0, "RATIO", set_positive, &style.font_width,
     "set character width / font size (default: 0.59)"},
    {"colors", 0, "PALETTE", set_palette, &style.palette,
     "use hot (the default), mem, io, java, js or another"},
    {"color", 0, "PALETTE", set_palette, &style.palette, "the same as --colors"},
    {"bgcolors", 0, "COLOR", set_background, &style.background,
     "set background: yellow, blue, green, grey or #rrggbb"},
    {"hash", 0, NULL, set_flag, &hash_colors, "colour by name, which is the default"},
    {"random", 0, NULL, set_flag, &style.random_colors, "choose different colours on every run"},
    {"cp", 0, NULL, set_flag, &keep_palette, "keep each name's colour in ./palette.map"},
    {"diff-color", 0, "inclusive|self", set_diff_color, &style.color_by_self,
     "colour by this change (default: inclusive)"},
    {"noise", 0, "PERCENT", set_noise, &style.noise,
     "in a diff, grey out changes below this % of the total"},
    {"negate", 0, NULL, set_flag, &style.negate, "swap the colours of a diff"},
    {"total", 0, "WEIGHT", set_weight, &style.total, "let the full width stand for WEIGHT"},
    {"factor", 0, "NUMBER", set_weight, &style.factor,
     "multiply the weights that are shown by NUMBER"},
    {"encoding", 0, "NAME", set_encoding, &style.encoding,
     "use this encoding for the SVG and non-UTF-8 names"},
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "flamesvg",
    .summary = "Draw folded stacks or events as an interactive flame graph.",
    .options = options,
    .sums_events = true,
    .examples = "  perf script | stackcollapse | flamesvg > cpu.svg\n"
                "  flamesvg --reverse --title 'Callers' cpu.folded -o callers.svg\n"
                "  stackcollapse --events perf.data | flamesvg --flamechart > timeline.svg\n"
                "  stackcollapse --events --locations perf.data | flamesvg --source > lines.svg\n",
};

static bool gather_source(struct run *run, const struct sample_log *log, struct hot_lines *source) {
    if (!intern_count(&log->files))
        return diag_fail(&run->diag,
                         "--source needs events with at_file and at_line, and the input has none; "
                         "build with -g, and run: stackcollapse --events --locations perf.data | "
                         "flamesvg --source");
    return hot_lines_gather(source, log, &source_search, &run->diag);
}

// `source` may be NULL.
static bool draw(struct run *run, struct sample_log *log, const struct hot_lines *source) {
    // Folded text has gone straight into the profile, and has no place on a timeline.
    bool has_timeline = sample_log_is_timed(log) && !profile.rows.len;
    if (has_timeline) {
        profile.unmerged = false;
        return sample_log_sum(log, &profile) && svg_write(&profile, log, source, &style, &run->out);
    }
    bool ok;
    if (style.is_chart)
        ok = sample_log_replay(log, &profile);
    else
        ok = sample_log_sum(log, &profile);
    return ok && svg_write(&profile, NULL, source, &style, &run->out);
}

static bool read_and_draw(struct run *run, struct sample_log *log) {
    profile.unmerged = style.is_chart;
    if (!tool_read_profile(run, diff_mode, &profile, log))
        return false;
    if (!embeds_source)
        return draw(run, log, NULL);

    struct hot_lines source = {0};
    bool ok = gather_source(run, log, &source) && draw(run, log, &source);
    hot_lines_free(&source);
    return ok;
}

static void check_source_options(void) {
    if (embeds_source && style.is_static)
        usage_error("only the viewer shows source; leave out --source or --static");
    bool has_search = source_search.directories.len || source_search.prefixes.len;
    if (has_search && !embeds_source)
        usage_error("--source-dir and --prefix-map need --source, which puts source in the graph");
}

int main(int argc, char **argv) {
    struct run run;
    style.palette = palette_named("hot");
    tool_start(&run, &tool, argc, argv);
    if (style.is_chart && style.heaviest_first)
        usage_error("a flame chart keeps the input's order; leave out --sort or --flamechart");
    check_source_options();
    style.threads = run.threads;
    if (hash_colors)
        style.random_colors = false;
    if (keep_palette)
        style.palette_map_path = "palette.map";

    struct sample_log log = {.keeps_places = embeds_source};
    bool ok = tool_open_output(&run, run.output_path) && read_and_draw(&run, &log);
    sample_log_free(&log);
    return tool_finish(&run, ok);
}
