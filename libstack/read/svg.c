// The profile that flamesvg keeps inside a graph. A small file can stand for a vast profile, so
// each is gone through twice: to check and measure it as its parts are inflated, and then to build
// it.
#include <zlib.h>

#include "base/base64.h"
#include "base/room.h"
#include "model/packed.h"
#include "read/reader.h"

enum { LARGEST_PART = 1 << 20, LONGEST_VARINT = 15 };
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_FRAMES ((uint64_t)1 << 32) // in all stacks together

// Roughly the memory that things take, in arrays that grow by doubling.
enum { BYTES_PER_BYTE = 2, BYTES_PER_NAME = 64, BYTES_PER_ROW = 128 };
// A chart's stacks recur, and are stored once. Those deeper than this are presumed not to.
enum { DEEPEST_RECURRING = 4096 };

// The tags that show where pictures and their profiles lie.
enum tag { TAG_PICTURE, TAG_PICTURE_END, TAG_PROFILE, TAG_NONE };

// The reading of one profile.
struct state {
    struct input *in;
    struct collector *collector;
    struct buf deflated, bytes;
    size_t place;        // in the bytes
    bool has_all_parts;  // the closing tag has been seen
    bool stopped;        // by a failure, which has been described
    bool building;       // this is the second time through
    size_t room;         // the memory not yet spoken for
    uint64_t all_frames; // of the rows so far
    unsigned flags;
    weight_t step;
    uint32_t metric;
    size_t name_count, depth;
    id_vec names, frames;
};

static bool refuse_damaged(struct state *s) {
    s->stopped = true;
    return !s->in->failed && diag_fail(s->in->diag,
                                       "%s: the profile inside the SVG is damaged or cut short; "
                                       "get the file again, as flamesvg wrote it",
                                       s->in->name);
}

static bool refuse_large(struct state *s) {
    s->stopped = true;
    return diag_fail(s->in->diag,
                     "%s: the profile inside the SVG unpacks to more than the limit of 2 GiB, four "
                     "billion frames, or the memory allowed (ulimit -v); get the file again, as "
                     "flamesvg wrote it, or allow more",
                     s->in->name);
}

// Speaks for memory that building the profile will take.
static bool claim(struct state *s, size_t count, size_t size) {
    if (s->building)
        return true;
    if (count > s->room / size)
        return refuse_large(s);
    s->room -= count * size;
    return true;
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

// Consumes the input up to the end of the next tag that matters.
static enum tag next_tag(struct input *in) {
    static const char *const texts[TAG_NONE] = {"<svg ", "</svg>", PACKED_OPENING};
    for (struct str text; (text = input_peek(in, strlen(PACKED_OPENING))).len;) {
        for (enum tag tag = 0; tag < TAG_NONE; tag++) {
            if (str_starts(text, texts[tag])) {
                input_consume(in, strlen(texts[tag]));
                return tag;
            }
        }
        input_consume(in, 1 + str_index(str_from(text, 1), '<'));
    }
    return TAG_NONE;
}

static bool inflate_part(struct state *s, struct str text) {
    s->deflated.len = 0;
    uLongf size = LARGEST_PART;
    bool is_base64 = base64_decode(&s->deflated, text);
    if (s->deflated.failed || !buf_reserve(&s->bytes, size))
        return false;
    if (!is_base64 || !s->deflated.len ||
        uncompress((Bytef *)s->bytes.ptr + s->bytes.len, &size, (const Bytef *)s->deflated.ptr,
                   s->deflated.len) != Z_OK)
        return refuse_damaged(s);
    s->bytes.len += size;
    if (s->bytes.len > room_for_input())
        return refuse_large(s);
    return claim(s, size, BYTES_PER_BYTE);
}

// Inflates the next part, or finds that there are no more.
static bool read_part(struct state *s) {
    if (!skip_past(s->in, ">"))
        return refuse_damaged(s);
    struct str whole = input_peek(s->in, 2 * LARGEST_PART);
    struct str text = str_trim(whole);
    s->has_all_parts = str_starts(text, PACKED_CLOSING);
    if (s->has_all_parts)
        return true;
    if (!str_eat(&text, PACKED_PART_OPENING))
        return refuse_damaged(s);
    size_t length = str_find(text, PACKED_PART_CLOSING);
    if (length == text.len)
        return refuse_damaged(s);
    if (!inflate_part(s, str_upto(text, length)))
        return false;
    input_consume(s->in, (size_t)(text.ptr - whole.ptr) + length);
    return true;
}

// The bytes not yet taken: at least `count`, unless the profile ends or fails first.
static inline struct str peek_bytes(struct state *s, size_t count) {
    while (s->bytes.len - s->place < count && !s->has_all_parts && !s->stopped)
        s->stopped = !read_part(s);
    return str_from(buf_str(&s->bytes), s->place);
}

// A number up to `limit`. Otherwise 0, and the reading is stopped.
static uweight_t take_number(struct state *s, uweight_t limit) {
    struct str rest = peek_bytes(s, LONGEST_VARINT);
    if (s->stopped)
        return 0;
    uweight_t value = 0;
    for (size_t i = 0; i < MIN(rest.len, LONGEST_VARINT); i++) {
        value |= (uweight_t)(rest.ptr[i] & 0x7f) << 7 * i;
        if (rest.ptr[i] & 0x80)
            continue;
        s->place += i + 1;
        if (value <= limit)
            return value;
        break;
    }
    refuse_damaged(s);
    return 0;
}

// Text that lasts until more is taken. It came from a line, so it is no longer than one.
static struct str take_text(struct state *s) {
    size_t length = (size_t)take_number(s, MAX_LINE);
    if (!claim(s, length, BYTES_PER_BYTE))
        return STR("");
    struct str text = str_upto(peek_bytes(s, length), length);
    if (text.len < length && !s->stopped)
        refuse_damaged(s);
    s->place += text.len;
    return text;
}

static weight_t take_weight(struct state *s) {
    uweight_t coded = take_number(s, 2 * (uweight_t)(WEIGHT_MAX / s->step) + 1);
    return (weight_t)(coded >> 1) * (coded & 1 ? -s->step : s->step);
}

static bool take_head(struct state *s) {
    struct collector *c = s->collector;
    s->flags = (unsigned)take_number(s, PACKED_DIFF | PACKED_ORDERED);
    s->step = (weight_t)take_number(s, WEIGHT_MAX);
    struct str unit = take_text(s);
    if (s->stopped)
        return false;
    if (!s->step || str_has(unit, "\n"))
        return refuse_damaged(s);
    if (!s->building)
        return true;
    if (s->flags & PACKED_ORDERED)
        collector_keep_order(c); // a flame chart
    s->metric = collector_metric(c, &(struct metric_spec){.unit = unit});
    return s->metric != NO_ID;
}

static bool add_name(struct state *s, struct str name) {
    uint32_t id =
        collector_frame(s->collector, &(struct frame){.function = name, .flags = FRAME_IS_NAMED});
    return id != NO_ID && vec_push(&s->names, id);
}

static bool take_names(struct state *s) {
    s->name_count = (size_t)take_number(s, SIZE_MAX);
    if (s->stopped || !claim(s, s->name_count, BYTES_PER_NAME))
        return false;
    if (!s->name_count)
        return refuse_damaged(s);
    for (size_t i = 0; i < s->name_count && !s->stopped; i++) {
        struct str name = take_text(s);
        if (s->building && !add_name(s, name))
            return false;
        take_number(s, UINT32_MAX); // its colour
    }
    return !s->stopped;
}

// A row shares frames with the one before, so a few bytes can stand for a million frames.
static bool measure_stack(struct state *s) {
    s->all_frames += s->depth;
    if (s->all_frames > MOST_FRAMES)
        return refuse_large(s);
    bool may_recur = s->flags & PACKED_ORDERED && s->depth <= DEEPEST_RECURRING;
    return may_recur || claim(s, s->depth, sizeof *s->frames.at);
}

// Passes over as many of `count` frames as are at hand and have sound numbers of one byte.
static size_t skip_small_frames(struct state *s, size_t count) {
    struct str bytes = str_upto(peek_bytes(s, 0), count);
    size_t limit = MIN(s->name_count, 0x80);
    size_t skipped = 0;
    while (skipped < bytes.len && (uint8_t)bytes.ptr[skipped] < limit)
        skipped++;
    s->place += skipped;
    return skipped;
}

static bool take_frames(struct state *s, size_t count) {
    for (; count && !s->stopped; count--) {
        size_t name = (size_t)take_number(s, s->name_count - 1);
        if (!s->building)
            count -= skip_small_frames(s, count - 1);
        else if (!vec_push(&s->frames, s->names.at[name]))
            return false;
    }
    return !s->stopped;
}

static bool take_row(struct state *s) {
    size_t shared = (size_t)take_number(s, s->depth);
    s->depth = shared + (size_t)take_number(s, MAX_DEPTH - shared);
    if (s->building)
        s->frames.len = shared;
    if (!take_frames(s, s->depth - shared))
        return false;
    bool is_diff = s->flags & PACKED_DIFF;
    weight_t before = is_diff ? take_weight(s) : 0;
    weight_t weight = take_weight(s);
    if (s->stopped)
        return false;
    if (!s->building)
        return measure_stack(s);
    struct event event = {.stack = stack_of(&s->frames), .has = HAS_WEIGHT, .weight = weight};
    if (is_diff)
        return collector_add_pair(s->collector, s->metric, &event, before);
    return collector_add(s->collector, s->metric, &event);
}

static bool take_profile(struct state *s, bool building) {
    s->building = building;
    s->place = 0;
    s->depth = 0;
    if (!take_head(s) || !take_names(s))
        return false;
    size_t rows = (size_t)take_number(s, SIZE_MAX);
    if (!claim(s, rows, BYTES_PER_ROW))
        return false;
    for (size_t i = 0; i < rows; i++)
        if (!take_row(s))
            return false;
    bool has_more = peek_bytes(s, 1).len > 0;
    if (s->stopped)
        return false;
    return !has_more || refuse_damaged(s);
}

static bool check_version(struct state *s) {
    struct str text = input_peek(s->in, LONGEST_VARINT);
    uint64_t version;
    if (!str_to_u64(str_split(&text, '"'), &version))
        return refuse_damaged(s);
    if (version != PACKED_VERSION)
        return diag_fail(s->in->diag,
                         "%s: the SVG's profile has format version %" PRIu64
                         "; a newer stacktools reads it",
                         s->in->name, version);
    return true;
}

// Reads the profile whose opening has just been consumed.
static bool read_profile(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .room = room_in_memory()};
    bool ok = check_version(&s) && take_profile(&s, false) && take_profile(&s, true);
    buf_free(&s.deflated);
    buf_free(&s.bytes);
    vec_free(&s.names);
    vec_free(&s.frames);
    return ok;
}

// Whether what comes next, after any blanks, is something other than markup.
static bool is_text_next(struct input *in) {
    for (struct str text; (text = input_peek(in, strlen(BYTE_ORDER_MARK))).len;) {
        size_t size = text.len;
        if (!str_eat(&text, BYTE_ORDER_MARK) && !str_take(&text, is_blank).len)
            return !str_starts(text, "<");
        input_consume(in, size - text.len);
    }
    return false;
}

// Files may have been joined, so the input is read to its end.
static bool read_svg(struct input *in, struct collector *collector) {
    size_t pictures = 0, profiles = 0;
    bool has_text = false;
    for (enum tag tag; (tag = next_tag(in)) != TAG_NONE;) {
        if (tag == TAG_PICTURE)
            pictures++;
        if (tag == TAG_PICTURE_END && is_text_next(in))
            has_text = true;
        if (tag != TAG_PROFILE)
            continue;
        profiles++;
        if (!read_profile(in, collector))
            return false;
    }
    if (in->failed)
        return false;
    if (!profiles)
        return diag_fail(
            in->diag,
            "%s: this SVG holds no profile; only flamesvg embeds one, and not under --static",
            in->name);
    if (pictures > profiles)
        return diag_loss(in->diag,
                         "%s: left out %zu of %zu joined SVGs, for want of a profile; only "
                         "flamesvg embeds one, and not under --static",
                         in->name, pictures - profiles, pictures);
    if (has_text)
        return diag_loss(in->diag,
                         "%s: left out what follows the SVG; give that as a file of its own",
                         in->name);
    return true;
}

const struct reader svg_reader = {.read = read_svg};
