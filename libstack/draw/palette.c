#include "draw/palette.h"

#include "base/intern.h"
#include "model/tier.h"

enum hue { HOT, MEM, IO, RED, GREEN, BLUE, AQUA, YELLOW, PURPLE, ORANGE, GREY };

// Each is the lighter part of FlameGraph's range, so that black labels can be read on all of it.
static const struct {
    color_t dark, light;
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

static enum hue native_hue(struct str name) {
    return str_ends(name, "_[k]") ? ORANGE : str_has(name, "::") ? YELLOW : RED;
}

static enum hue java_hue(struct str name) {
    if (str_ends(name, "_[i]"))
        return AQUA;
    return str_ends(name, "_[j]") || in_java_package(name) || str_has(name, ":::")
               ? GREEN
               : native_hue(name);
}

static enum hue perl_hue(struct str name) {
    return !str_has(name, "::") && (str_has(name, "Perl") || str_has(name, ".pl"))
               ? GREEN
               : native_hue(name);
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
    if (str_has(str_from(name, str_index(name, '/')), ".js") || str_is(name, " "))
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
    for (size_t i = 0; i < COUNT_OF(backdrops); i++) {
        if (strcmp(backdrops[i].name, strcmp(text, "gray") ? text : "grey") != 0)
            continue;
        *background = backdrops[i].colors;
        return true;
    }
    return color_parse(str_of(text), &background->top) &&
           color_parse(str_of(text), &background->bottom);
}

color_t color_mix(color_t from, color_t to, double share) {
    color_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double a = from >> shift & 0xff, b = to >> shift & 0xff;
        mixed |= (color_t)(a + (b - a) * share + 0.5) << shift;
    }
    return mixed;
}

color_t palette_color(const struct palette *palette, struct str name, uint32_t seed) {
    enum hue hue = palette->classify ? palette->classify(name) : palette->hue;
    if (str_is(name, "-") || str_is(name, "--"))
        hue = GREY; // separators in chain graphs
    if (str_is(name, OFF_CPU_NAME))
        return 0x7fb2f0;
    if (str_is(name, PREEMPTED_NAME))
        return 0xb9b4d6;
    uint32_t hash = (intern_hash(name) ^ seed) * 0x9e3779b1u;
    return color_mix(hues[hue].dark, hues[hue].light, hash / (double)UINT32_MAX);
}

bool color_parse(struct str text, color_t *color) {
    uint64_t value = 0;
    if (str_eat(&text, "#")) {
        if (text.len != 6 || !str_all(text, is_hex))
            return false;
        str_to_hex(text, &value);
    } else {
        if (!str_eat(&text, "rgb(") || !str_chop(&text, ")"))
            return false;
        for (int i = 0; i < 3; i++) {
            uint64_t channel;
            if (!str_to_u64(str_trim(i < 2 ? str_split(&text, ',') : text), &channel) ||
                channel > 0xff)
                return false;
            value = value << 8 | channel;
        }
    }
    *color = (color_t)value;
    return true;
}

void color_format(struct buf *out, color_t color) {
    buf_text(out, "rgb(");
    for (int shift = 16; shift >= 0; shift -= 8) {
        buf_u64(out, color >> shift & 0xff);
        buf_char(out, shift ? ',' : ')');
    }
}
