#include "draw/frames.h"

#include <assert.h>
#include <math.h>

#include "base/terminal.h"
#include "draw/change.h"
#include "draw/palette.h"
#include "draw/xml.h"

enum {
    LABEL_INSET = 3,    // the pixels between a box's left edge and its label
    SHORTEST_LABEL = 3, // in characters, of which the last two may be dots
    ROUNDED_WIDTH = 4,  // the pixels that a box must exceed to get round corners
};
#define ELLIPSIS ".."

static void add_percent(struct buf *out, weight_t part, weight_t whole) {
    uint64_t hundredths = (uint64_t)llround(100 * weight_percent(part, whole));
    buf_u64(out, hundredths / 100);
    buf_char(out, '.');
    buf_char(out, (char)('0' + hundredths / 10 % 10));
    buf_char(out, (char)('0' + hundredths % 10));
    buf_char(out, '%');
}

// A weight counts billionths, so nanoseconds are written exactly as a weight of seconds.
static void add_times(struct buf *out, const struct box *box) {
    buf_text(out, " from ");
    weight_format(out, (weight_t)box->start);
    buf_text(out, " s to ");
    weight_format(out, (weight_t)box->end);
    buf_text(out, " s");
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
    if (picture_is_timed(p) && box->depth)
        add_times(out, box);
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
    double baseline = y + (style->frame_height - 1) / 2 + 0.35 * style->font_size;
    add_attribute(out, "<text x=\"", box->x + LABEL_INSET);
    add_attribute(out, " y=\"", baseline);
    buf_char(out, '>');
    if (terminal_fit(name, (size_t)columns).len == name.len) {
        xml_text(out, name, style->encoding);
    } else {
        xml_text(out, terminal_fit(name, (size_t)columns - strlen(ELLIPSIS)), style->encoding);
        buf_text(out, ELLIPSIS);
    }
    buf_text(out, "</text>");
}

static color_t fill_color(const struct picture *p, const struct box *box) {
    if (profile_is_diff(p->profile))
        return change_color(p, box);
    if (box->name == NO_ID)
        return p->root_color;
    return p->colors.at[box->name];
}

// In a diff, neighbours often have one colour, so an outline must part them.
static const char *outline(const struct picture *p, const struct box *box) {
    if (!profile_is_diff(p->profile))
        return "";
    if (!box->weight)
        return GONE_OUTLINE;
    return " stroke=\"#fff\" stroke-width=\".6\"";
}

static void add_rect(struct buf *out, const struct picture *p, const struct box *box, double y) {
    double height = p->style->frame_height;
    if (height > 2)
        height -= 1; // for a gap between rows
    add_attribute(out, "<rect x=\"", box->x);
    add_attribute(out, " y=\"", y);
    add_attribute(out, " width=\"", box->width);
    add_attribute(out, " height=\"", height);
    buf_text(out, " fill=\"");
    color_format(out, fill_color(p, box));
    buf_char(out, '"');
    if (box->width > ROUNDED_WIDTH) {
        buf_text(out, " rx=\"2\"");
        buf_text(out, outline(p, box));
    }
    buf_text(out, "/>");
}

static double top_edge(const struct picture *p, const struct box *box) {
    assert(box->row < p->layout.rows);
    return p->top + box->row * p->style->frame_height;
}

// --nameattr may give a name with its mark, such as _[k], or without.
static const struct frame_attributes *attributes_of(const struct picture *p, struct str marked,
                                                    struct str name) {
    static const struct frame_attributes none = {.xml = {"", 0}};
    const struct frame_attributes *found = attributes_find(&p->attributes, marked);
    if (!found)
        found = attributes_find(&p->attributes, name);
    return found ? found : &none;
}

static void add_frame(struct buf *out, const struct picture *p, const struct box *box) {
    struct str marked = picture_box_name(p, box);
    struct str name = name_without_mark(marked);
    const struct frame_attributes *extra = attributes_of(p, marked, name);
    char element = extra->href.len ? 'a' : 'g';
    buf_char(out, '<');
    buf_char(out, element);
    buf_add(out, extra->xml);

    buf_text(out, "><title>");
    if (extra->title.len)
        xml_text(out, extra->title, p->style->encoding);
    else
        add_title(out, p, box, name);
    buf_text(out, "</title>");

    double y = top_edge(p, box);
    add_rect(out, p, box, y);
    add_label(out, p->style, box, y, name);
    buf_text(out, "</");
    buf_char(out, element);
    buf_text(out, ">\n");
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
