#include "draw/embed.h"

#include "draw/xml.h"
#include "model/packed_runs.h"
#include "syntax/json.h"

static const unsigned char script[] = {
#include "viewer.js.inc"
};

static const unsigned char stylesheet[] = {
#include "viewer.css.inc"
};

static void add_text(struct buf *json, const char *key, struct str value, const char *encoding) {
    struct buf converted = {0};
    buf_printf(json, ",\"%s\":", key);
    json_quote(json, xml_as_utf8(value, encoding, &converted));
    buf_free(&converted);
}

static void add_flag(struct buf *json, const char *key, bool value) {
    buf_printf(json, ",\"%s\":%s", key, value ? "true" : "false");
}

static void add_attributes(struct buf *json, const struct picture *p) {
    buf_text(json, ",\"attributes\":[");
    for (size_t id = 0; id < p->attributes.entries.len; id++) {
        const struct frame_attributes *entry = &p->attributes.entries.at[id];
        if (id > 0)
            buf_char(json, ',');
        buf_text(json, "{\"name\":");
        json_quote(json, intern_key(&p->attributes.names, id));
        add_text(json, "href", entry->href, p->style->encoding);
        add_text(json, "title", entry->title, p->style->encoding);
        buf_char(json, '}');
    }
    buf_char(json, ']');
}

// The Settings of viewer/decode.js.
static void format_settings(struct buf *json, const struct picture *p) {
    const struct style *style = p->style;
    int background = -1; // the viewer's own
    if (style->has_background)
        background = (int)style->background.bottom;
    buf_printf(json, "{\"rowHeight\":%g,\"fontSize\":%g", style->frame_height, style->font_size);
    buf_printf(json, ",\"noise\":%g", style->noise);
    buf_printf(json, ",\"rootColor\":%u,\"background\":%d", (unsigned)p->root_color, background);
    buf_printf(json, ",\"total\":%.17g", (double)style->total);
    buf_text(json, ",\"factor\":\"");
    weight_format(json, style->factor);
    buf_char(json, '"');

    add_text(json, "title", str_of(p->title), style->encoding);
    add_text(json, "subtitle", str_of(style->subtitle), style->encoding);
    add_text(json, "unit", str_of(p->unit), style->encoding);
    add_text(json, "nameType", str_of(style->name_type), style->encoding);
    add_text(json, "font", str_of(style->font), style->encoding);
    add_text(json, "encoding", str_of(style->encoding), style->encoding);

    add_flag(json, "hasUnit", style->count_name || p->profile->header.unit);
    add_flag(json, "hasNoise", style->has_noise);
    add_flag(json, "reverse", style->reverse);
    add_flag(json, "icicle", style->inverted);
    add_flag(json, "heaviest", style->heaviest_first);
    add_flag(json, "selfColor", style->color_by_self);
    add_flag(json, "negate", style->negate);
    add_attributes(json, p);
    buf_char(json, '}');
}

// The picture's own tree will do, unless it is reversed or lacks rows, as in a chart in real time.
static bool write_profile(const struct picture *p, struct output *out) {
    const struct tree *drawn = &p->layout.tree;
    int threads = p->style->threads;
    struct packed_contents contents = {.colors = p->colors.at,
                                       .samples = p->samples,
                                       .source = p->source,
                                       .has_runs = packed_runs_are_needed(p->profile),
                                       .is_chart = p->style->is_chart};
    if (!drawn->from_leaf && drawn->order.len == p->profile->rows.len)
        return packed_write(drawn, &contents, threads, out);
    struct tree whole;
    bool ok = tree_sort(&whole, p->profile, false, threads) && tree_index(&whole) &&
              packed_write(&whole, &contents, threads, out);
    tree_free(&whole);
    return ok;
}

bool embed_profile(const struct picture *picture, struct output *out) {
    buf_text(&out->buf, "<style>");
    buf_add(&out->buf, STR_OBJECT(stylesheet));
    buf_text(&out->buf, "</style>\n");
    return write_profile(picture, out);
}

void embed_script(const struct picture *picture, struct buf *text) {
    struct buf settings = {0};
    buf_text(text, "<script id=\"stacktools-viewer\" data-settings=\"");
    format_settings(&settings, picture);
    xml_text(text, buf_str(&settings), NULL);
    buf_text(text, "\"><![CDATA[\n(function () {\n\"use strict\";\n");
    buf_add(text, STR_OBJECT(script));
    buf_text(text, "})();\n]]></script>\n");
    if (settings.failed)
        text->failed = true;
    buf_free(&settings);
}
