// Finds the profiles that flamesvg keeps inside its graphs, and hands them to the collector.
#include "model/packed.h"
#include "read/reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// The tags that show where pictures and their profiles lie.
enum tag { TAG_PICTURE, TAG_PICTURE_END, TAG_PROFILE, TAG_NONE };

// Where one profile goes.
struct destination {
    struct collector *collector;
    uint32_t metric;
    bool is_diff;
    struct buf fields; // of the current sample
};

// What an input has turned out to hold.
struct contents {
    size_t pictures;
    size_t profiles;
    bool has_text; // after the end of a picture
};

static bool start_profile(void *context, const struct packed_head *head) {
    struct destination *to = context;
    to->is_diff = head->flags & PACKED_DIFF;
    if (to->is_diff && !collector_start_diff(to->collector, head->header))
        return false;
    if (head->flags & PACKED_ORDERED)
        collector_keep_order(to->collector);
    if (head->has_samples)
        collector_set_first_time(to->collector, head->first_time);
    struct metric_spec spec = {
        .name = head->event_name, .unit = head->unit, .is_sampled = head->has_samples};
    to->metric = collector_metric(to->collector, &spec);
    return to->metric != NO_ID;
}

static uint32_t add_name(void *context, struct str name) {
    struct destination *to = context;
    struct frame frame = {.function = name, .flags = FRAME_IS_NAMED};
    return collector_frame(to->collector, &frame);
}

static bool add_row(void *context, struct stack stack, const weight_t *columns, weight_t weight) {
    struct destination *to = context;
    if (to->is_diff)
        return collector_add_diff_row(to->collector, to->metric, stack, columns, weight);
    struct event event = {.stack = stack, .has = HAS_WEIGHT, .weight = weight};
    return collector_add(to->collector, to->metric, &event);
}

// Adds the part of a sample that lies within --time, with its share of the weight.
static bool add_stretch(struct destination *to, struct event event, int64_t duration) {
    if (duration > 0) {
        int64_t start = event.time;
        int64_t end = (int64_t)MIN((weight_t)start + duration, INT64_MAX);
        int64_t whole_end = end;
        collector_clip(to->collector, &event.time, &end);
        bool is_clipped = event.time != start || end != whole_end;
        if (is_clipped) {
            if (end <= event.time)
                return true;
            weight_scale(event.weight, end - event.time, duration, &event.weight); // a share fits
            duration = end - event.time;
        }
    }
    if (collector_needs_fields(to->collector)) {
        to->fields.len = 0;
        field_add_number(&to->fields, STR("duration"), duration * WEIGHT_ONE);
        event.fields = buf_str(&to->fields);
    }
    return !to->fields.failed && collector_add(to->collector, to->metric, &event);
}

static bool add_sample(void *context, const struct event *event, const int64_t *duration) {
    struct destination *to = context;
    if (duration)
        return add_stretch(to, *event, *duration);
    return collector_add(to->collector, to->metric, event);
}

static bool read_profile(struct input *in, struct collector *collector) {
    struct destination to = {.collector = collector};
    // Folded text keeps threads apart only by its order; the tools that read events want time's.
    enum packed_order order = collector_needs_fields(collector) ? PACKED_BY_TIME : PACKED_BY_THREAD;
    struct packed_sink sink = {&to, start_profile, add_name, add_row, add_sample, order};
    bool ok = packed_read(in, &sink);
    buf_free(&to.fields);
    return ok;
}

// Consumes the input up to the end of the next tag that matters.
static enum tag next_tag(struct input *in) {
    static const char *const texts[TAG_NONE] = {"<svg ", "</svg>", PACKED_OPENING};
    for (;;) {
        struct str text = input_peek(in, strlen(PACKED_OPENING));
        if (!text.len)
            return TAG_NONE;
        for (enum tag tag = 0; tag < TAG_NONE; tag++) {
            if (str_starts(text, texts[tag])) {
                input_consume(in, strlen(texts[tag]));
                return tag;
            }
        }
        input_consume(in, 1 + str_index(str_from(text, 1), '<'));
    }
}

// Consumes blanks, and returns whether what comes next is something other than markup.
static bool is_text_next(struct input *in) {
    for (;;) {
        struct str text = input_peek(in, strlen(BYTE_ORDER_MARK));
        if (!text.len)
            return false;
        struct str rest = text;
        str_eat(&rest, BYTE_ORDER_MARK);
        str_take(&rest, is_blank);
        if (rest.len == text.len)
            return !str_starts(text, "<");
        input_consume(in, text.len - rest.len);
    }
}

static bool report_omissions(struct input *in, const struct contents *found) {
    if (!found->profiles)
        return diag_fail(
            in->diag,
            "%s: this SVG holds no profile; only flamesvg embeds one, and not under --static",
            in->name);
    if (found->pictures > found->profiles)
        return diag_loss(in->diag,
                         "%s: left out %zu of %zu joined SVGs, for want of a profile; only "
                         "flamesvg embeds one, and not under --static",
                         in->name, found->pictures - found->profiles, found->pictures);
    if (found->has_text)
        return diag_loss(in->diag,
                         "%s: left out what follows the SVG; give that as a file of its own",
                         in->name);
    return true;
}

// Files may have been joined, so the input is read to its end.
static bool read_svg(struct input *in, struct collector *collector) {
    struct contents found = {0};
    for (enum tag tag = next_tag(in); tag != TAG_NONE; tag = next_tag(in)) {
        if (tag == TAG_PICTURE) {
            found.pictures++;
        } else if (tag == TAG_PROFILE) {
            found.profiles++;
            if (!read_profile(in, collector))
                return false;
        } else if (is_text_next(in)) {
            found.has_text = true;
        }
    }
    if (in->failed)
        return false;
    return report_omissions(in, &found);
}

const struct reader svg_reader = {.read = read_svg};
