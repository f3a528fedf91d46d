#include "draw/palette.h"

#include "base/intern.h"
#include "model/tier.h"

enum { CHANNELS = 3, CHANNEL_BITS = 8, CHANNEL_MAX = 0xff };
enum { OFF_CPU_COLOR = 0x7fb2f0, PREEMPTED_COLOR = 0xb9b4d6 };

// Multiplying by 2^32 over the golden ratio spreads a change of the seed over a hash's high bits.
#define GOLDEN_MULTIPLIER 0x9e3779b1u

enum hue { HOT, MEM, IO, RED, GREEN, BLUE, AQUA, YELLOW, PURPLE, ORANGE, GREY };

// Each is the lighter part of FlameGraph's range, so that black labels can be read on all of it.
static const struct {
    color_t dark;
    color_t light;
} hues[] = {
    [HOT] = {0xf05f37, 0xfed237},    [MEM] = {0x00be5a, 0x00eec8},
    [IO] = {0x7676dc, 0x8b8bf4},     [RED] = {0xe65f5f, 0xfe8181},
    [GREEN] = {0x3cd23c, 0x6dfe6d},  [BLUE] = {0x7272ea, 0x8b8bfe},
    [AQUA] = {0x46b9b9, 0x6ddbdb},   [YELLOW] = {0xbebe37, 0xe5e545},
    [PURPLE] = {0xd764d7, 0xfe8bfe}, [ORANGE] = {0xdc7800, 0xfe9a00},
    [GREY] = {0xa0a0a0, 0xa0a0a0},
};

enum backdrop { ON_YELLOW, ON_BLUE, ON_GREEN, ON_GREY };

static const struct {
    const char *name;
    struct background colors;
} backdrops[] = {
    [ON_YELLOW] = {"yellow", {0xeeeeee, 0xeeeeb0}},
    [ON_BLUE] = {"blue", {0xeeeeee, 0xe0e0ff}},
    [ON_GREEN] = {"green", {0xeef2ee, 0xe0ffe0}},
    [ON_GREY] = {"grey", {0xf8f8f8, 0xe8e8e8}},
};

struct palette {
    const char *name;
    enum backdrop backdrop;
    enum hue hue;
    enum hue (*classify)(struct str name); // instead of the one hue; may be NULL
};

static bool in_java_package(struct str name) {
    static const char *const roots[] = {"java/", "javax/", "jdk/", "net/",
                                        "org/",  "com/",   "io/",  "sun/"};
    str_eat(&name, "L");
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(name, roots[i]))
            return true;
    return false;
}

static bool is_java_name_byte(char c) {
    return is_word(c) || c == '$';
}

// Returns whether the text after a dot continues a native name, as in Parse.cold or Xlib.so.
static bool is_native_suffix(struct str text) {
    static const char *const suffixes[] = {"cold", "part",     "isra",       "constprop", "llvm",
                                           "so",   "lto_priv", "localalias", "__uniq"};
    struct str word = str_take(&text, is_java_name_byte);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (str_is(word, suffixes[i]))
            return true;
    return is_digit(str_at(word, 0));
}

// Flight recordings and thread dumps write package.Class.method, where the package may be missing.
static bool is_dotted_java(struct str name) {
    for (bool has_package = false;; has_package = true) {
        struct str part = str_take(&name, is_java_name_byte);
        if (!part.len)
            return false;
        bool is_capital = part.ptr[0] >= 'A' && part.ptr[0] <= 'Z';
        if (str_has(part, "$$Lambda") || (has_package && (is_capital || str_has(part, "$"))))
            return true;
        if (!str_eat(&name, "."))
            return false;
        if (is_capital)
            return !is_native_suffix(name);
    }
}

static enum hue native_hue(struct str name) {
    if (str_ends(name, "_[k]"))
        return ORANGE;
    if (str_has(name, "::"))
        return YELLOW; // C++
    return RED;
}

// Returns a name up to its mark, if --srcline has put a place after that.
static struct str without_place(struct str name) {
    struct str rest = str_from(name, str_find(name, "_["));
    if (!str_starts(str_from(rest, strlen("_[j")), "]:"))
        return name;
    return str_upto(name, name.len - rest.len + strlen("_[j]"));
}

static enum hue java_hue(struct str name) {
    name = without_place(name);
    if (str_ends(name, "_[i]"))
        return AQUA;
    if (str_ends(name, "_[0]"))
        return BLUE;
    if (str_ends(name, "_[1]"))
        return PURPLE;
    bool is_java = str_ends(name, "_[j]") || in_java_package(name) || str_has(name, ":::");
    if (is_java)
        return GREEN;
    enum hue hue = native_hue(name);
    if (hue == RED && is_dotted_java(name))
        return GREEN;
    return hue;
}

static enum hue perl_hue(struct str name) {
    bool is_perl = str_has(name, "Perl") || str_has(name, ".pl");
    if (is_perl && !str_has(name, "::"))
        return GREEN;
    return native_hue(name);
}

static enum hue js_hue(struct str name) {
    static const enum hue tiers[] = {[TIER_INTERPRETED] = AQUA,
                                     [TIER_BASELINE] = BLUE,
                                     [TIER_MIDDLE] = PURPLE,
                                     [TIER_OPTIMISED] = GREEN};
    if (name_tier(name))
        return tiers[name_tier(name)];
    if (str_ends(name, "_[j]"))
        return str_has(name, "/") ? GREEN : AQUA;
    if (native_hue(name) != RED)
        return native_hue(name);
    struct str path = str_from(name, str_index(name, '/'));
    if (str_has(path, ".js") || str_is(name, " "))
        return GREEN;
    return str_has(name, ":") ? AQUA : RED;
}

static enum hue chain_hue(struct str name) {
    return str_ends(name, "_[w]") ? AQUA : BLUE;
}

static const struct palette palettes[] = {
    {"hot", ON_YELLOW, HOT, NULL},       {"mem", ON_GREEN, MEM, NULL},
    {"io", ON_BLUE, IO, NULL},           {"wakeup", ON_BLUE, AQUA, NULL},
    {"chain", ON_BLUE, BLUE, chain_hue}, {"java", ON_YELLOW, RED, java_hue},
    {"js", ON_YELLOW, RED, js_hue},      {"perl", ON_YELLOW, RED, perl_hue},
    {"red", ON_GREY, RED, NULL},         {"green", ON_GREY, GREEN, NULL},
    {"blue", ON_GREY, BLUE, NULL},       {"aqua", ON_GREY, AQUA, NULL},
    {"yellow", ON_GREY, YELLOW, NULL},   {"purple", ON_GREY, PURPLE, NULL},
    {"orange", ON_GREY, ORANGE, NULL},
};

const struct palette *palette_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(palettes); i++)
        if (!strcmp(palettes[i].name, name))
            return &palettes[i];
    return NULL;
}

struct background palette_background(const struct palette *palette) {
    return backdrops[palette->backdrop].colors;
}

bool background_parse(const char *text, struct background *background) {
    if (strcmp(text, "gray") == 0)
        text = "grey";
    for (size_t i = 0; i < COUNT_OF(backdrops); i++) {
        if (strcmp(backdrops[i].name, text) == 0) {
            *background = backdrops[i].colors;
            return true;
        }
    }
    color_t color;
    if (!color_parse(str_of(text), &color))
        return false;
    *background = (struct background){color, color};
    return true;
}

// Channel 0 is blue, 1 is green and 2 is red.
static unsigned channel_of(color_t color, int channel) {
    return (color >> (channel * CHANNEL_BITS)) & CHANNEL_MAX;
}

color_t color_mix(color_t from, color_t to, double share) {
    color_t mixed = 0;
    for (int channel = 0; channel < CHANNELS; channel++) {
        double start = channel_of(from, channel);
        double end = channel_of(to, channel);
        color_t rounded = (color_t)(start + (end - start) * share + 0.5);
        mixed |= rounded << (channel * CHANNEL_BITS);
    }
    return mixed;
}

static enum hue choose_hue(const struct palette *palette, struct str name) {
    if (str_is(name, "-") || str_is(name, "--"))
        return GREY; // separators in chain graphs
    if (palette->classify)
        return palette->classify(name);
    return palette->hue;
}

color_t palette_color(const struct palette *palette, struct str name, uint32_t seed) {
    if (str_is(name, OFF_CPU_NAME))
        return OFF_CPU_COLOR;
    if (str_is(name, PREEMPTED_NAME))
        return PREEMPTED_COLOR;
    enum hue hue = choose_hue(palette, name);
    uint32_t hash = (intern_hash(name) ^ seed) * GOLDEN_MULTIPLIER;
    return color_mix(hues[hue].dark, hues[hue].light, hash / (double)UINT32_MAX);
}

// RRGGBB
static bool parse_hex(struct str digits, color_t *color) {
    if (digits.len != 2 * (size_t)CHANNELS || !str_all(digits, is_hex))
        return false;
    uint64_t value = 0;
    str_to_hex(digits, &value);
    *color = (color_t)value;
    return true;
}

// R,G,B
static bool parse_decimal(struct str list, color_t *color) {
    struct str red = str_split(&list, ',');
    struct str green = str_split(&list, ',');
    const struct str channels[CHANNELS] = {red, green, list};
    color_t value = 0;
    for (int i = 0; i < CHANNELS; i++) {
        uint64_t channel;
        if (!str_to_u64(str_trim(channels[i]), &channel))
            return false;
        if (channel > CHANNEL_MAX)
            return false;
        value = (value << CHANNEL_BITS) | (color_t)channel;
    }
    *color = value;
    return true;
}

bool color_parse(struct str text, color_t *color) {
    if (str_eat(&text, "#"))
        return parse_hex(text, color);
    if (!str_eat(&text, "rgb(") || !str_chop(&text, ")"))
        return false;
    return parse_decimal(text, color);
}

void color_format(struct buf *out, color_t color) {
    buf_text(out, "rgb(");
    buf_u64(out, channel_of(color, 2));
    buf_char(out, ',');
    buf_u64(out, channel_of(color, 1));
    buf_char(out, ',');
    buf_u64(out, channel_of(color, 0));
    buf_char(out, ')');
}
