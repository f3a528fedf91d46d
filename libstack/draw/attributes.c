#include "draw/attributes.h"

#include "base/input.h"
#include "draw/xml.h"

// The start tag that one line of the file is turned into.
struct tag {
    struct buf xml; // its `failed` stands for every allocation on the tag's behalf
    const char *encoding;
    struct frame_attributes *entry;
    struct arena *text;
    struct str active_key; // the first attribute that can run a script or load something
};

static bool is_name_byte(char c) {
    return is_word(c) || is_one_of(c, "-.");
}

// Whether we may write an attribute of this name, which has lost any "xlink:".
static bool is_usable_name(struct str name) {
    if (str_starts(name, "xmlns"))
        return false;
    return is_alpha(str_at(name, 0)) && str_all(name, is_name_byte);
}

static char to_lower(char letter) {
    return (char)(letter | ('a' - 'A'));
}

// Copies text as a browser may take it: in any case, and ignoring blanks and control characters.
static void add_simplified(struct buf *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (is_alpha(c))
            buf_char(out, to_lower(c));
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
        if (is_one_of(str_at(css, 0), "\"'"))
            css = str_from(css, 1);
        if (!str_starts(css, "#"))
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
    struct buf converted = {0};
    struct buf simple_key = {0};
    struct buf simple_value = {0};
    add_simplified(&simple_key, key);
    add_simplified(&simple_value, xml_as_utf8(value, tag->encoding, &converted));
    if (is_active(buf_str(&simple_key), buf_str(&simple_value)))
        tag->active_key = key;
    if (converted.failed || simple_key.failed || simple_value.failed)
        tag->xml.failed = true;
    buf_free(&converted);
    buf_free(&simple_key);
    buf_free(&simple_value);
}

// Returns whether the key is usable. Only the first of two attributes with one name is kept: XML
// allows no more.
static bool add_attribute(struct tag *tag, struct str key, struct str value) {
    struct str local = key;
    str_eat(&local, "xlink:");
    if (!is_usable_name(local))
        return false;
    note_if_active(tag, local, value); // even a second href, which the viewer offers as the link

    size_t start = tag->xml.len;
    buf_printf(&tag->xml, " %.*s=\"", STR_ARG(key));
    struct str all = str_of(buf_cstr(&tag->xml));
    const char *opening = str_from(all, start).ptr;
    if (str_has(str_upto(all, start), opening)) {
        tag->xml.len = start;
        return true;
    }
    xml_text(&tag->xml, value, tag->encoding);
    buf_char(&tag->xml, '"');
    return true;
}

// g_extra and a_extra hold attributes as XML, which is rewritten to be sure that it is sound.
// Returns whether it is.
static bool add_extras(struct tag *tag, struct str extras) {
    while (str_trim(extras).len) {
        struct str key = str_trim(str_split(&extras, '='));
        extras = str_trim(extras);
        char quote = str_at(extras, 0);
        extras = str_from(extras, 1);
        bool is_quoted = is_one_of(quote, "\"'") && str_index(extras, quote) < extras.len;
        if (!is_quoted)
            return false;
        struct str value = str_split(&extras, quote);
        if (!add_attribute(tag, key, value))
            return false;
    }
    return true;
}

// Returns a copy that lasts as long as the table.
static struct str keep(struct tag *tag, struct str text) {
    char *copy = arena_copy(tag->text, text);
    if (!copy) {
        tag->xml.failed = true;
        return STR("");
    }
    return (struct str){copy, text.len};
}

// Takes one key=value, and returns whether it is sound.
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

// Takes the pairs that follow a line's name, and returns whether they are sound.
static bool add_pairs(struct tag *tag, struct str pairs) {
    while (pairs.len)
        if (!add_pair(tag, str_split(&pairs, '\t')))
            return false;
    if (tag->entry->href.len)
        add_attribute(tag, STR("target"), STR("_top"));
    tag->entry->xml = keep(tag, buf_str(&tag->xml));
    return true;
}

static bool refuse_line(struct input *in) {
    return diag_fail(in->diag,
                     "%s:%" PRIu64
                     ": expected a function's name, then key=value pairs, all separated by tabs",
                     in->name, in->line);
}

static bool load_line(struct attribute_table *table, struct input *in, struct str line,
                      const char *encoding) {
    line = str_trim(line);
    if (!line.len)
        return true;
    if (!str_has(line, "\t"))
        return refuse_line(in);
    struct str name = str_trim(str_split(&line, '\t'));
    uint32_t id = intern_add(&table->names, name);
    if (id == NO_ID || !vec_extend(&table->entries, (size_t)id + 1))
        return false;

    struct tag tag = {.encoding = encoding, .entry = &table->entries.at[id], .text = &table->text};
    *tag.entry = (struct frame_attributes){0}; // a name's last line wins
    bool is_sound = add_pairs(&tag, line);
    bool ran_out = tag.xml.failed;
    buf_free(&tag.xml);
    if (!is_sound)
        return refuse_line(in);
    if (ran_out)
        return false;
    return report_active(table, in, tag.active_key);
}

static bool load_lines(struct attribute_table *table, struct input *in, const char *encoding) {
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!load_line(table, in, line, encoding))
            return false;
    return !in->failed;
}

bool attributes_load(struct attribute_table *table, const struct style *style, struct diag *diag) {
    struct input in;
    bool ok =
        input_open(&in, style->attributes_path, diag) && load_lines(table, &in, style->encoding);
    input_close(&in);
    return ok;
}

const struct frame_attributes *attributes_find(const struct attribute_table *table,
                                               struct str name) {
    uint32_t id = intern_find(&table->names, name);
    if (id == NO_ID)
        return NULL;
    return &table->entries.at[id];
}

void attributes_free(struct attribute_table *table) {
    intern_free(&table->names);
    vec_free(&table->entries);
    arena_free(&table->text);
}
