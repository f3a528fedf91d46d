#include "draw/frames.h"

#include <math.h>

#include "base/terminal.h"
#include "draw/change.h"
#include "draw/palette.h"
#include "draw/xml.h"

enum { LABEL_INSET = 3, SHORTEST_LABEL = 3, ROUNDED_WIDTH = 4 };

static void add_percent(struct buf *out, weight_t part, weight_t whole) {
    uint64_t hundredths = (uint64_t)llround(100 * weight_percent(part, whole));
    buf_u64(out, hundredths / 100);
    buf_char(out, '.');
    buf_char(out, (char)('0' + hundredths / 10 % 10));
    buf_char(out, (char)('0' + hundredths % 10));
    buf_char(out, '%');
}

// name (1,234 samples, 5.67%)
static void add_title(struct buf *out, const struct picture *p, const struct box *box,
                      struct str name) {
    xml_text(out, name, p->style->encoding);
    buf_text(out, " (");
    weight_format_grouped(out, picture_scaled(p, box->weight));
    buf_char(out, ' ');
    xml_text(out, str_of(p->unit), p->style->encoding);
    buf_text(out, ", ");
    if (box->depth)
        add_percent(out, box->weight, p->layout.total.weight);
    else
        buf_text(out, "100%");
    if (profile_is_diff(p->profile))
        change_describe(out, p, box);
    buf_char(out, ')');
}

static void add_attribute(struct buf *out, const char *start, double value) {
    buf_text(out, start);
    xml_number(out, value);
    buf_char(out, '"');
}

static void add_label(struct buf *out, const struct style *style, const struct box *box, double y,
                      struct str name) {
    double columns = (box->width - LABEL_INSET) / (style->font_size * style->font_width);
    if (columns < SHORTEST_LABEL)
        return;
    bool fits = terminal_fit(name, (size_t)columns).len == name.len;
    add_attribute(out, "<text x=\"", box->x + LABEL_INSET);
    add_attribute(out, " y=\"", y + (style->frame_height - 1) / 2 + 0.35 * style->font_size);
    buf_char(out, '>');
    xml_text(out, fits ? name : terminal_fit(name, (size_t)columns - 2), style->encoding);
    buf_text(out, fits ? "</text>" : "..</text>");
}

static void add_rect(struct buf *out, const struct picture *p, const struct box *box, double y) {
    double height = p->style->frame_height;
    add_attribute(out, "<rect x=\"", box->x);
    add_attribute(out, " y=\"", y);
    add_attribute(out, " width=\"", box->width);
    add_attribute(out, " height=\"", height > 2 ? height - 1 : height);
    buf_text(out, " fill=\"");
    color_format(out, profile_is_diff(p->profile) ? change_color(p, box)
                      : box->name == NO_ID        ? p->root_color
                                                  : p->colors.at[box->name]);
    buf_char(out, '"');
    if (box->width > ROUNDED_WIDTH)
        buf_text(out, " rx=\"2\"");
    // In a diff, neighbours often have one colour.
    if (box->width > ROUNDED_WIDTH && profile_is_diff(p->profile))
        buf_text(out, box->weight ? " stroke=\"#fff\" stroke-width=\".6\"" : GONE_OUTLINE);
    buf_text(out, "/>");
}

static void add_frame(struct buf *out, const struct picture *p, const struct box *box) {
    struct str marked = picture_box_name(p, box), name = name_without_mark(marked);
    const struct frame_attributes *extra = attributes_find(&p->attributes, marked);
    if (!extra)
        extra = attributes_find(&p->attributes, name);
    bool is_link = extra && extra->href.len;
    double y = p->top + (p->style->inverted ? box->depth : p->layout.depth - box->depth) *
                            p->style->frame_height;
    buf_text(out, is_link ? "<a" : "<g");
    if (extra)
        buf_add(out, extra->xml);
    buf_text(out, "><title>");
    if (extra && extra->title.len)
        xml_text(out, extra->title, p->style->encoding);
    else
        add_title(out, p, box, name);
    buf_text(out, "</title>");
    add_rect(out, p, box, y);
    add_label(out, p->style, box, y, name);
    buf_text(out, is_link ? "</a>\n" : "</g>\n");
}

bool frames_write(const struct picture *picture, struct output *out) {
    buf_text(&out->buf, "<g id=\"frames\">\n");
    vec_each (box, &picture->layout.boxes) {
        add_frame(&out->buf, picture, box);
        if (!output_spill(out))
            return false;
    }
    buf_text(&out->buf, "</g>\n");
    return true;
}
