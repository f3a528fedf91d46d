#include "draw/ruler.h"

#include <math.h>

#include "draw/xml.h"

enum {
    LABEL_COLUMNS = 14, // the least room between two ticks, in characters
    MOST_TICKS = 100,   // so that three significant digits tell their labels apart
    TICK_LENGTH = 4,    // in pixels
    LABEL_INSET = 3,    // the pixels between a tick and its label
};

struct axis {
    weight_t length;  // what the full width stands for
    const char *unit; // of that length
    const char *caption;
};

static struct axis choose_axis(const struct picture *p) {
    if (picture_is_timed(p)) {
        weight_t length = (weight_t)p->layout.extent * WEIGHT_ONE;
        return (struct axis){length, "ns", "Time since the first sample"};
    }
    weight_t length = picture_scaled(p, MIN(p->layout.total.size, WEIGHT_MAX));
    return (struct axis){length, p->unit, "Weight in the input's order, not time"};
}

// Returns the smallest round distance that gives no more than so many ticks.
static weight_t choose_step(struct axis axis, int most_ticks) {
    weight_t step = axis.length >= WEIGHT_ONE ? WEIGHT_ONE : 1;
    bool is_binary = str_is(str_of(axis.unit), "bytes");
    // The decimal steps are 1, 2, 5, 10, 20, 50 and so on.
    for (int i = 0; step * most_ticks < axis.length; i++) {
        if (!is_binary && i % 3 == 1)
            step = step * 5 / 2;
        else
            step *= 2;
    }
    return step;
}

static void start_text(struct buf *out, double x, double y) {
    buf_text(out, "<text x=\"");
    xml_number(out, x);
    buf_text(out, "\" y=\"");
    xml_number(out, y);
    buf_text(out, "\">");
}

// `direction` is 'h' for a line to the right, and 'v' for one downwards.
static void add_line(struct buf *out, double x, double y, char direction, double length) {
    buf_text(out, "<path stroke=\"#999\" d=\"M");
    xml_number(out, x);
    buf_char(out, ' ');
    xml_number(out, y);
    buf_char(out, direction);
    xml_number(out, length);
    buf_text(out, "\"/>");
}

static void add_ticks(struct buf *out, const struct picture *p, struct axis axis, double y) {
    const struct style *style = p->style;
    double pixels = style->width - 2 * SIDE_MARGIN;
    double label_width = LABEL_COLUMNS * style->font_size * style->font_width;
    double most_ticks = MIN(MAX(floor(pixels / label_width), 1), MOST_TICKS);
    weight_t step = choose_step(axis, (int)most_ticks);
    for (weight_t at = 0; at < axis.length; at += step) {
        double x = SIDE_MARGIN + pixels * (double)at / (double)axis.length;
        add_line(out, x, y - TICK_LENGTH, 'v', TICK_LENGTH);
        bool has_room = x + label_width / 2 <= style->width;
        if (has_room) {
            start_text(out, x + LABEL_INSET, y - LABEL_INSET);
            weight_format_human(out, at, axis.unit);
            buf_text(out, "</text>");
        }
        buf_char(out, '\n');
    }
}

void ruler_add(struct buf *out, const struct picture *p) {
    const struct style *style = p->style;
    struct axis axis = choose_axis(p);
    double y = p->ruler_top + (RULER_LINES - 0.4) * style->font_size;
    buf_text(out, "<g id=\"static-ruler\" fill=\"#555\">\n");
    start_text(out, SIDE_MARGIN, p->ruler_top + 1.1 * style->font_size);
    buf_text(out, axis.caption);
    buf_text(out, "</text>");
    add_line(out, SIDE_MARGIN, y, 'h', style->width - 2 * SIDE_MARGIN);
    buf_char(out, '\n');
    add_ticks(out, p, axis, y);
    buf_text(out, "</g>\n");
}

// Such as "redis-server 812/815".
static void add_thread_name(struct buf *out, const struct style *style,
                            const struct sample_thread *thread) {
    xml_text(out, thread->comm, style->encoding);
    bool has_pid = thread->has & HAS_PID;
    bool has_tid = thread->has & HAS_TID;
    if (thread->comm.len && (has_pid || has_tid))
        buf_char(out, ' ');
    if (has_pid)
        buf_printf(out, "%" PRId64, thread->pid);
    if (has_pid && has_tid)
        buf_char(out, '/');
    if (has_tid)
        buf_printf(out, "%" PRId64, thread->tid);
}

void ruler_add_bands(struct buf *out, const struct picture *p) {
    const struct style *style = p->style;
    buf_text(out, "<g id=\"static-threads\" fill=\"#555\">\n");
    vec_each (band, &p->layout.bands) {
        double y = p->top + band->row * style->frame_height;
        if (band->row > 0)
            add_line(out, SIDE_MARGIN, y, 'h', style->width - 2 * SIDE_MARGIN);
        start_text(out, SIDE_MARGIN, y + style->frame_height / 2 + 0.35 * style->font_size);
        add_thread_name(out, style, &p->samples->threads.at[band->thread]);
        buf_text(out, "</text>\n");
    }
    buf_text(out, "</g>\n");
}
