#include "draw/attributes.h"

#include "base/input.h"
#include "draw/xml.h"

struct tag {
    struct buf xml;
    const char *encoding;
    struct frame_attributes *entry;
    struct arena *text;
};

static bool is_name_byte(char c) {
    return is_word(c) || c == '-' || c == '.';
}

// Only the first of two attributes with one name is kept: XML allows no more.
static bool add_attribute(struct tag *tag, struct str key, struct str value) {
    struct str local = key;
    str_eat(&local, "xlink:");
    if (!is_alpha(str_at(local, 0)) || !str_all(local, is_name_byte) || str_starts(local, "xmlns"))
        return false;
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
    return sound ? ok
                 : diag_fail(
                       in->diag,
                       "%s:%" PRIu64
                       ": expected a function's name, then key=value pairs, all separated by tabs",
                       in->name, in->line);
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
