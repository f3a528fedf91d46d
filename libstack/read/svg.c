// The profile that flamesvg keeps inside a graph.
#include <zlib.h>

#include "base/base64.h"
#include "model/packed.h"
#include "read/reader.h"

enum { LARGEST_PART = 1 << 20, LONGEST_VARINT = 15 };
#define LARGEST_PROFILE ((size_t)2 << 30)

struct state {
    struct input *in;
    struct collector *collector;
    struct buf deflated, bytes;
    struct str rest; // of the bytes
    bool damaged;
    id_vec names, frames;
};

static bool sniff(struct str head) {
    head = str_trim(head);
    return str_starts(head, "<?xml") || str_starts(head, "<svg") || str_starts(head, "<!DOCTYPE");
}

static bool refuse_damaged(struct state *s) {
    return !s->in->failed && diag_fail(s->in->diag,
                                       "%s: the profile inside the SVG is damaged or cut short; "
                                       "get the file again, as flamesvg wrote it",
                                       s->in->name);
}

// Consumes the input up to the end of a marker.
static bool skip_past(struct input *in, const char *marker) {
    for (;;) {
        struct str text = input_buffered(in);
        size_t at = str_find(text, marker);
        input_consume(in, at < text.len ? at + strlen(marker)
                                        : text.len - MIN(text.len, strlen(marker)));
        if (at < text.len)
            return true;
        if (!input_more(in))
            return false;
    }
}

static bool inflate_part(struct state *s, struct str text) {
    s->deflated.len = 0;
    uLongf size = LARGEST_PART;
    bool is_base64 = base64_decode(&s->deflated, text);
    if (s->deflated.failed || !buf_reserve(&s->bytes, size))
        return false;
    if (!is_base64 || !s->deflated.len || s->bytes.len > LARGEST_PROFILE ||
        uncompress((Bytef *)s->bytes.ptr + s->bytes.len, &size, (const Bytef *)s->deflated.ptr,
                   s->deflated.len) != Z_OK)
        return refuse_damaged(s);
    s->bytes.len += size;
    return true;
}

static bool read_parts(struct state *s) {
    const char *name = s->in->name;
    if (!skip_past(s->in, PACKED_OPENING))
        return !s->in->failed && diag_fail(s->in->diag,
                                           "%s: this SVG holds no profile; only flamesvg embeds "
                                           "one, and not under --static",
                                           name);
    struct str text = input_peek(s->in, LONGEST_VARINT);
    uint64_t version;
    if (!str_to_u64(str_split(&text, '"'), &version))
        return refuse_damaged(s);
    if (version != PACKED_VERSION)
        return diag_fail(s->in->diag,
                         "%s: the SVG's profile has format version %" PRIu64
                         "; a newer stacktools reads it",
                         name, version);
    while (skip_past(s->in, ">")) {
        struct str whole = input_peek(s->in, 2 * LARGEST_PART);
        text = str_trim(whole);
        if (str_starts(text, PACKED_CLOSING))
            return true;
        size_t length =
            str_eat(&text, PACKED_PART_OPENING) ? str_find(text, PACKED_PART_CLOSING) : text.len;
        if (length == text.len)
            break;
        if (!inflate_part(s, str_upto(text, length)))
            return false;
        input_consume(s->in, (size_t)(text.ptr - whole.ptr) + length);
    }
    return refuse_damaged(s);
}

// A number up to `limit`. Otherwise 0, and the data is marked as damaged.
static uweight_t take_number(struct state *s, uweight_t limit) {
    uweight_t value = 0;
    for (size_t i = 0; i < MIN(s->rest.len, LONGEST_VARINT); i++) {
        value |= (uweight_t)(s->rest.ptr[i] & 0x7f) << 7 * i;
        if (s->rest.ptr[i] & 0x80)
            continue;
        s->rest = str_from(s->rest, i + 1);
        if (value <= limit)
            return value;
        break;
    }
    s->damaged = true;
    return 0;
}

static struct str take_text(struct state *s) {
    size_t length = (size_t)take_number(s, s->rest.len);
    struct str text = str_upto(s->rest, length);
    s->rest = str_from(s->rest, length);
    return text;
}

static weight_t take_weight(struct state *s, weight_t step) {
    uweight_t coded = take_number(s, 2 * (uweight_t)(WEIGHT_MAX / step) + 1);
    return (weight_t)(coded >> 1) * (coded & 1 ? -step : step);
}

static bool take_names(struct state *s) {
    struct intern *names = &s->collector->profile->names;
    for (size_t count = (size_t)take_number(s, s->rest.len); count && !s->damaged; count--) {
        struct str name = take_text(s);
        uint32_t id = name.len ? name_intern(names, name) : intern_add(names, name);
        take_number(s, UINT32_MAX); // its colour
        if (id == NO_ID || !vec_push(&s->names, id))
            return false;
    }
    s->damaged |= !s->names.len;
    return true;
}

static bool take_row(struct state *s, uint32_t metric, bool is_diff, weight_t step) {
    s->frames.len = (size_t)take_number(s, s->frames.len);
    for (size_t count = (size_t)take_number(s, MAX_DEPTH - s->frames.len); count && !s->damaged;
         count--)
        if (!vec_push(&s->frames, s->names.at[take_number(s, s->names.len - 1)]))
            return false;
    weight_t before = is_diff ? take_weight(s, step) : 0;
    struct event event = {
        .stack = stack_of(&s->frames), .has = HAS_WEIGHT, .weight = take_weight(s, step)};
    return s->damaged || (is_diff ? collector_add_pair(s->collector, metric, &event, before)
                                  : collector_add(s->collector, metric, &event));
}

static bool take_profile(struct state *s) {
    struct collector *c = s->collector;
    s->rest = buf_str(&s->bytes);
    unsigned flags = (unsigned)take_number(s, PACKED_DIFF | PACKED_ORDERED);
    weight_t step = (weight_t)take_number(s, WEIGHT_MAX);
    struct str unit = take_text(s);
    s->damaged |= !step || str_has(unit, "\n");
    uint32_t metric = collector_metric(c, STR(""), unit);
    if (metric == NO_ID || !take_names(s))
        return false;
    if (flags & PACKED_ORDERED && !c->taken)
        c->profile->unmerged = true; // a flame chart
    for (size_t count = (size_t)take_number(s, s->rest.len); count && !s->damaged; count--)
        if (!take_row(s, metric, flags & PACKED_DIFF, step))
            return false;
    return (!s->damaged && !s->rest.len) || refuse_damaged(s);
}

static bool read_svg(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector};
    bool ok = read_parts(&s) && take_profile(&s);
    buf_free(&s.deflated);
    buf_free(&s.bytes);
    vec_free(&s.names);
    vec_free(&s.frames);
    return ok;
}

const struct reader svg_reader = {"svg", sniff, read_svg};
