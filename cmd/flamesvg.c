#include <strings.h>

#include "common/tool.h"
#include "draw/palette.h"
#include "draw/svg.h"
#include "draw/xml.h"

static struct profile profile;
static enum diff_mode diff_mode;
static bool keep_palette, hash_colors;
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
    return set_positive(target, argument) || *(double *)target <= 2 * SIDE_MARGIN
               ? "a number of pixels above 20"
               : NULL;
}

static const char *set_min_width(void *target, const char *argument) {
    style.min_width_is_percent = strchr(argument, '%') != NULL;
    return set_percent(target, argument);
}

static const char *set_weight(void *target, const char *argument) {
    return weight_parse(str_of(argument), target) == NUMBER_OK && *(weight_t *)target > 0
               ? NULL
               : "a number above 0";
}

static const char *set_palette(void *target, const char *argument) {
    return (*(const struct palette **)target = palette_named(argument)) ? NULL : PALETTE_NAMES;
}

static const char *set_background(void *target, const char *argument) {
    style.has_background = true;
    return background_parse(argument, target) ? NULL : "yellow, blue, green, grey or #rrggbb";
}

static const char *set_sort(void *target, const char *argument) {
    int choice = option_choice(argument, (const char *const[]){"name", "weight", NULL});
    *(bool *)target = choice == 1;
    return choice < 0 ? "name or weight" : NULL;
}

static const char *set_diff_color(void *target, const char *argument) {
    int choice = option_choice(argument, (const char *const[]){"inclusive", "self", NULL});
    *(bool *)target = choice == 1;
    return choice < 0 ? "inclusive or self" : NULL;
}

static const char *set_encoding(void *target, const char *argument) {
    if (!strcasecmp(argument, "utf-8") || !strcasecmp(argument, "utf8"))
        return set_text(target, NULL);
    return xml_encoding_usable(argument) ? set_text(target, argument)
                                         : "an encoding that includes ASCII, such as ISO-8859-1";
}

static const struct option_spec options[] = {
    {"reverse", 0, NULL, set_flag, &style.reverse, "merge stacks from the leaf, to show callers"},
    {"inverted", 0, NULL, set_flag, &style.inverted, "put the root at the top (an icicle graph)"},
    {"flamechart", 0, NULL, set_flag, &profile.unmerged,
     "keep the input's order from left to right"},
    {"no-merge", 0, NULL, set_flag, &profile.unmerged, "the same as --flamechart"},
    {"sort", 0, "name|weight", set_sort, &style.heaviest_first,
     "the order of a frame's children (name)"},
    {"static", 0, NULL, set_flag, &style.is_static, "leave out the profile and the viewer"},
    {"title", 0, "TEXT", set_text, &style.title, "the heading"},
    {"subtitle", 0, "TEXT", set_text, &style.subtitle, "a line under the heading"},
    {"notes", 0, "TEXT", set_text, &style.notes, "a comment in the file"},
    {"countname", 0, "TEXT", set_text, &style.count_name,
     "what weights count (the input's unit, or samples)"},
    {"nametype", 0, "TEXT", set_text, &style.name_type, "what names are (Function:)"},
    {"nameattr", 0, "FILE", set_text, &style.attributes_path, "links and attributes for frames"},
    {"width", 0, "PIXELS", set_width, &style.width, "of the image (1200)"},
    {"height", 0, "PIXELS", set_positive, &style.frame_height, "of a frame (16)"},
    {"minwidth", 0, "PIXELS", set_min_width, &style.min_width,
     "leave out narrower frames (0.1); or N%"},
    {"fonttype", 0, "FONT", set_text, &style.font, "the font (Verdana)"},
    {"fontsize", 0, "PIXELS", set_positive, &style.font_size, "its size (12)"},
    {"fontwidth", 0, "RATIO", set_positive, &style.font_width,
     "its mean width over its size (0.59)"},
    {"colors", 0, "PALETTE", set_palette, &style.palette,
     "hot, mem, io, java, js and others (hot)"},
    {"color", 0, "PALETTE", set_palette, &style.palette, "the same as --colors"},
    {"bgcolors", 0, "COLOR", set_background, &style.background,
     "yellow, blue, green, grey or #rrggbb"},
    {"hash", 0, NULL, set_flag, &hash_colors, "colour by name, which is the default"},
    {"random", 0, NULL, set_flag, &style.random_colors, "choose other colours on every run"},
    {"cp", 0, NULL, set_flag, &keep_palette, "keep colours in ./palette.map"},
    {"diff-color", 0, "inclusive|self", set_diff_color, &style.color_by_self,
     "which change colours a diff (inclusive)"},
    {"noise", 0, "PERCENT", set_percent, &style.noise, "leave smaller changes grey (1)"},
    {"negate", 0, NULL, set_flag, &style.negate, "swap the colours of a diff"},
    {"total", 0, "WEIGHT", set_weight, &style.total, "what the full width stands for"},
    {"factor", 0, "NUMBER", set_weight, &style.factor, "multiply the weights shown"},
    {"encoding", 0, "NAME", set_encoding, &style.encoding,
     "of the SVG, and of names that are not UTF-8"},
    DIFF_OPTION(&diff_mode),
    NO_DIFF_OPTION(&diff_mode),
    {0},
};

static const struct tool tool = {
    .name = "flamesvg",
    .summary = "Draw folded stacks as an interactive flame graph.",
    .options = options,
    .examples = "  perf script | stackcollapse | flamesvg > cpu.svg\n"
                "  flamesvg --reverse --title 'Callers' cpu.folded -o callers.svg\n"
                "  perf script | stackcollapse --no-merge | flamesvg --flamechart > timeline.svg\n",
};

int main(int argc, char **argv) {
    struct run run;
    style.palette = palette_named("hot");
    tool_start(&run, &tool, argc, argv);
    if (profile.unmerged && style.heaviest_first)
        usage_error("a flame chart keeps the input's order; leave out --sort or --flamechart");
    style.threads = run.threads;
    style.random_colors &= !hash_colors;
    style.palette_map_path = keep_palette ? "palette.map" : NULL;
    return tool_finish(&run, tool_open_output(&run, run.output_path) &&
                                 tool_read_folded(&run, diff_mode, &profile) &&
                                 svg_write(&profile, &style, &run.out));
}
