#include "draw/svg.h"

#include "draw/change.h"
#include "draw/embed.h"
#include "draw/frames.h"
#include "draw/palette.h"
#include "draw/ruler.h"
#include "draw/xml.h"

// A comment may not hold two dashes in a row.
static void add_notes(struct buf *out, const struct style *style) {
    buf_text(out, "<!-- NOTES: ");
    for (struct str rest = str_of(style->notes); rest.len;) {
        size_t pair = str_find(rest, "--");
        xml_text(out, str_upto(rest, pair + 1), style->encoding);
        rest = str_from(rest, pair + 1);
        buf_char(out, ' ');
    }
    buf_text(out, "-->\n");
}

static void add_opening(struct buf *out, const struct picture *p) {
    const struct style *style = p->style;
    buf_printf(out, "<?xml version=\"1.0\" encoding=\"%s\"?>\n",
               style->encoding ? style->encoding : "UTF-8");
    buf_printf(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" "
               "xmlns:xlink=\"http://www.w3.org/1999/xlink\" version=\"1.1\" "
               "width=\"%.10g\" height=\"%.0f\" viewBox=\"0 0 %.10g %.0f\" font-size=\"%g\" "
               "font-family=\"",
               style->width, p->height, style->width, p->height, style->font_size);
    xml_text(out, str_of(style->font), style->encoding);
    buf_text(out, ", sans-serif\">\n");
    if (style->notes)
        add_notes(out, style);
}

static struct background choose_background(const struct picture *p) {
    static const struct background nearly_white = {0xffffff, 0xf8f8f8};
    if (p->style->has_background)
        return p->style->background;
    if (profile_is_diff(p->profile))
        return nearly_white;
    return palette_background(p->style->palette);
}

static void add_background(struct buf *out, const struct picture *p) {
    struct background colors = choose_background(p);
    buf_printf(out,
               "<defs><linearGradient id=\"background\" x2=\"0\" y2=\"1\"><stop offset=\"5%%\" "
               "stop-color=\"#%06x\"/>"
               "<stop offset=\"95%%\" stop-color=\"#%06x\"/></linearGradient></defs>\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"url(#background)\"/>\n",
               (unsigned)colors.top, (unsigned)colors.bottom);
}

// Centres a text whose baseline is `line` times the style's font size from the top.
static void add_heading(struct buf *out, const struct style *style, const char *id,
                        const char *text, double line, double size) {
    buf_printf(out, "<text id=\"%s\" x=\"%.10g\" y=\"%g\" font-size=\"%g\" text-anchor=\"middle\">",
               id, style->width / 2, line * style->font_size, size);
    xml_text(out, str_of(text), style->encoding);
    buf_text(out, "</text>\n");
}

static void add_footer(struct buf *out, const struct picture *p) {
    buf_printf(out, "<text id=\"details\" x=\"%d\" y=\"%.1f\">Total: ", SIDE_MARGIN,
               p->notes_top - p->style->font_size * 0.9);
    if (profile_is_diff(p->profile)) {
        weight_format_human(out, change_true_total_before(p), p->unit);
        buf_text(out, " before, now ");
    }
    weight_format_human(out, picture_scaled(p, p->layout.total.weight), p->unit);
    if (!unit_scales(p->unit)) {
        buf_char(out, ' ');
        xml_text(out, str_of(p->unit), p->style->encoding);
    }
    buf_text(out, "</text>\n");
}

static bool write_picture(const struct picture *p, struct output *out) {
    const struct style *style = p->style;
    struct buf *text = &out->buf;
    add_opening(text, p);
    if (!style->is_static && !embed_profile(p, out))
        return false;
    buf_text(text, "<g id=\"static\">\n");
    if (!style->is_static)
        embed_script(p, text);
    add_background(text, p);
    add_heading(text, style, "title", p->title, 2, style->font_size + 5);
    if (style->subtitle)
        add_heading(text, style, "subtitle", style->subtitle, 3.6, style->font_size);
    add_footer(text, p);
    if (profile_is_diff(p->profile))
        change_add_legend(text, p);
    if (style->is_chart)
        ruler_add(text, p);
    if (picture_is_timed(p))
        ruler_add_bands(text, p);
    if (!frames_write(p, out))
        return false;
    buf_text(text, "</g>\n</svg>\n");
    return true;
}

bool svg_write(const struct profile *profile, const struct sample_log *samples,
               const struct hot_lines *source, const struct style *style, struct output *out) {
    struct picture picture;
    picture_init(&picture, profile, samples, style);
    picture.source = source;
    bool ok = picture_prepare(&picture, out->diag) && write_picture(&picture, out);
    picture_free(&picture);
    return ok;
}
