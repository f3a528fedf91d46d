#include "draw/attributes.h"

#include "base/input.h"
#include "draw/xml.h"

struct tag {
    struct buf xml;
    const char *encoding;
    struct frame_attributes *entry;
    struct arena *text;
    struct str active_key; // the first attribute that can run a script or load something
};

static bool is_name_byte(char c) {
    return is_word(c) || c == '-' || c == '.';
}

// Copies text as a browser may take it: in any case, and ignoring blanks and control characters.
static void add_simplified(struct buf *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (is_alpha(c))
            buf_char(out, (char)(c | ('a' - 'A')));
        else if ((uint8_t)c > ' ')
            buf_char(out, c);
    }
}

// Whether simplified CSS may name something outside the picture. An escape could spell anything.
static bool refers_outside(struct str css) {
    if (str_has(css, "image-set(") || str_has(css, "expression("))
        return true;
    if (str_has(css, "\\") && str_has(css, "("))
        return true;
    while (str_has(css, "url(")) {
        css = str_from(css, str_find(css, "url(") + strlen("url("));
        if (!str_starts(css, "#") && !str_starts(css, "'#") && !str_starts(css, "\"#"))
            return true;
    }
    return false;
}

// Whether a simplified attribute can run a script, or make the browser send a request of its own.
static bool is_active(struct str key, struct str value) {
    static const char *const css_keys[] = {"style",      "fill",      "stroke", "filter",
                                           "mask",       "clip-path", "cursor", "marker-start",
                                           "marker-mid", "marker-end"};
    if (str_starts(key, "on") || str_is(key, "ping"))
        return true;
    if (str_is(key, "href"))
        return str_starts(value, "javascript:") || str_starts(value, "vbscript:") ||
               str_starts(value, "data:");
    for (size_t i = 0; i < COUNT_OF(css_keys); i++)
        if (str_is(key, css_keys[i]))
            return refers_outside(value);
    return false;
}

static void note_if_active(struct tag *tag, struct str key, struct str value) {
    if (tag->active_key.len)
        return;
    struct buf converted = {0}, simple_key = {0}, simple_value = {0};
    add_simplified(&simple_key, key);
    add_simplified(&simple_value, xml_as_utf8(value, tag->encoding, &converted));
    if (is_active(buf_str(&simple_key), buf_str(&simple_value)))
        tag->active_key = key;
    tag->xml.failed |= converted.failed || simple_key.failed || simple_value.failed;
    buf_free(&converted);
    buf_free(&simple_key);
    buf_free(&simple_value);
}

// Only the first of two attributes with one name is kept: XML allows no more.
static bool add_attribute(struct tag *tag, struct str key, struct str value) {
    struct str local = key;
    str_eat(&local, "xlink:");
    if (!is_alpha(str_at(local, 0)) || !str_all(local, is_name_byte) || str_starts(local, "xmlns"))
        return false;
    note_if_active(tag, local, value); // even a second href, which the viewer offers as the link
    size_t start = tag->xml.len;
    buf_printf(&tag->xml, " %.*s=\"", STR_ARG(key));
    if (str_has(str_upto(buf_str(&tag->xml), start),
                str_from(str_of(buf_cstr(&tag->xml)), start).ptr)) {
        tag->xml.len = start;
        return true;
    }
    xml_text(&tag->xml, value, tag->encoding);
    buf_char(&tag->xml, '"');
    return true;
}

// g_extra and a_extra hold attributes as XML, which is rewritten to be sure that it is sound.
static bool add_extras(struct tag *tag, struct str extras) {
    while ((extras = str_trim(extras)).len) {
        struct str key = str_trim(str_split(&extras, '='));
        extras = str_trim(extras);
        char quote = str_at(extras, 0);
        extras = str_from(extras, 1);
        if (!is_one_of(quote, "\"'") || str_index(extras, quote) == extras.len ||
            !add_attribute(tag, key, str_split(&extras, quote)))
            return false;
    }
    return true;
}

static struct str keep(struct tag *tag, struct str text) {
    char *copy = arena_copy(tag->text, text);
    tag->xml.failed |= !copy;
    return (struct str){copy, copy ? text.len : 0};
}

static bool add_pair(struct tag *tag, struct str value) {
    if (!str_trim(value).len)
        return true;
    if (str_index(value, '=') == value.len)
        return false;
    struct str key = str_trim(str_split(&value, '='));
    value = str_trim(value);
    if (str_is(key, "g_extra") || str_is(key, "a_extra"))
        return add_extras(tag, value);
    if (str_is(key, "title")) {
        tag->entry->title = keep(tag, value);
        return true;
    }
    if (!str_is(key, "href"))
        return add_attribute(tag, key, value);
    tag->entry->href = keep(tag, value);
    return add_attribute(tag, STR("xlink:href"), value);
}

// Such attributes are written all the same, since people use them on purpose. One warning will do.
static bool report_active(struct attribute_table *table, struct input *in, struct str key) {
    if (!key.len || table->has_active)
        return true;
    table->has_active = true;
    return diag_loss(in->diag,
                     "%s:%" PRIu64
                     ": %.*s can run a script or load from elsewhere in the browser of whoever "
                     "opens the graph; remove it, unless you trust this whole file",
                     in->name, in->line, STR_ARG(key));
}

static bool load_line(struct attribute_table *table, struct input *in, struct str line,
                      const char *encoding) {
    line = str_trim(line);
    if (!line.len)
        return true;
    bool sound = str_index(line, '\t') < line.len;
    uint32_t id = intern_add(&table->names, str_trim(str_split(&line, '\t')));
    if (id == NO_ID || !vec_extend(&table->entries, (size_t)id + 1))
        return false;
    struct tag tag = {.encoding = encoding, .entry = &table->entries.at[id], .text = &table->text};
    *tag.entry = (struct frame_attributes){0};
    while (sound && line.len)
        sound = add_pair(&tag, str_split(&line, '\t'));
    if (tag.entry->href.len)
        add_attribute(&tag, STR("target"), STR("_top"));
    tag.entry->xml = keep(&tag, buf_str(&tag.xml));
    bool ok = !tag.xml.failed;
    buf_free(&tag.xml);
    if (!sound)
        return diag_fail(
            in->diag,
            "%s:%" PRIu64
            ": expected a function's name, then key=value pairs, all separated by tabs",
            in->name, in->line);
    return ok && report_active(table, in, tag.active_key);
}

bool attributes_load(struct attribute_table *table, const struct style *style, struct diag *diag) {
    struct input in;
    bool ok = input_open(&in, style->attributes_path, diag);
    for (struct str line; ok && input_line(&in, &line);)
        ok = load_line(table, &in, line, style->encoding);
    ok = ok && !in.failed;
    input_close(&in);
    return ok;
}

const struct frame_attributes *attributes_find(const struct attribute_table *table,
                                               struct str name) {
    uint32_t id = intern_find(&table->names, name);
    return id == NO_ID ? NULL : &table->entries.at[id];
}

void attributes_free(struct attribute_table *table) {
    intern_free(&table->names);
    vec_free(&table->entries);
    arena_free(&table->text);
}
