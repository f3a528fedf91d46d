// A small file can stand for a vast profile, so each is gone through twice: to check and measure it
// as its parts are inflated, and then to hand it to the sink.
#include <assert.h>
#include <zlib.h>

#include "base/base64.h"
#include "base/room.h"
#include "model/packed.h"

enum { LONGEST_NUMBER = 15 };           // in bytes
#define MOST_FRAMES ((uint64_t)1 << 32) // in all stacks together

// Roughly the memory that things take, in arrays that grow by doubling.
enum { BYTES_PER_BYTE = 2, BYTES_PER_NAME = 64, BYTES_PER_ROW = 128 };
// A chart's stacks recur, and are stored once. Those deeper than this are presumed not to.
enum { DEEPEST_RECURRING = 4096 };

enum pass { CHECKING, BUILDING };

struct unpacker {
    struct input *in;
    const struct packed_sink *sink;
    enum pass pass;
    bool stopped; // by a failure

    struct buf deflated; // the latest part
    struct buf bytes;    // all parts so far, inflated
    size_t place;        // in the bytes
    bool has_all_parts;  // the closing tag has been seen

    size_t room;         // the memory not yet spoken for
    uint64_t all_frames; // of the rows so far

    unsigned flags;
    weight_t step;          // every weight is a multiple of it
    uweight_t weight_limit; // the largest stored number whose weight is in range
    size_t name_count;
    id_vec names;  // the sink's id for each name's number
    id_vec frames; // the first `depth` are the latest row's stack
    size_t depth;
};

static bool refuse_damaged(struct unpacker *u) {
    u->stopped = true;
    if (u->in->failed)
        return false;
    return diag_fail(u->in->diag,
                     "%s: the profile inside the SVG is damaged or cut short; "
                     "get the file again, as flamesvg wrote it",
                     u->in->name);
}

static bool refuse_large(struct unpacker *u) {
    u->stopped = true;
    return diag_fail(u->in->diag,
                     "%s: the profile inside the SVG unpacks to more than the limit of 2 GiB, four "
                     "billion frames, or the memory allowed (ulimit -v); get the file again, as "
                     "flamesvg wrote it, or allow more",
                     u->in->name);
}

// Speaks for memory that building the profile will take.
static bool claim(struct unpacker *u, size_t count, size_t size) {
    if (u->pass == BUILDING)
        return true;
    if (count > u->room / size)
        return refuse_large(u);
    u->room -= count * size;
    return true;
}

// Consumes the rest of the tag that the input is in. Returns whether that has an end.
static bool finish_tag(struct input *in) {
    do {
        struct str text = input_buffered(in);
        size_t end = str_index(text, '>');
        if (end < text.len) {
            input_consume(in, end + 1);
            return true;
        }
        input_consume(in, text.len);
    } while (input_more(in) == READ_DATA);
    return false;
}

static bool inflate_part(struct unpacker *u, struct str text) {
    u->deflated.len = 0;
    bool is_base64 = base64_decode(&u->deflated, text);
    if (u->deflated.failed || !buf_reserve(&u->bytes, PACKED_PART_SIZE))
        return false;
    if (!is_base64 || !u->deflated.len)
        return refuse_damaged(u);

    uLongf size = PACKED_PART_SIZE;
    Bytef *to = (Bytef *)u->bytes.ptr + u->bytes.len;
    if (uncompress(to, &size, (const Bytef *)u->deflated.ptr, u->deflated.len) != Z_OK)
        return refuse_damaged(u);
    u->bytes.len += size;
    if (u->bytes.len > room_for_input())
        return refuse_large(u);
    return claim(u, size, BYTES_PER_BYTE);
}

// Inflates the next part, or finds that there are no more.
static bool read_part(struct unpacker *u) {
    if (!finish_tag(u->in))
        return refuse_damaged(u);
    struct str whole = input_peek(u->in, 2 * PACKED_PART_SIZE);
    struct str text = str_trim(whole);
    u->has_all_parts = str_starts(text, PACKED_CLOSING);
    if (u->has_all_parts)
        return true;
    if (!str_eat(&text, PACKED_PART_OPENING))
        return refuse_damaged(u);
    size_t length = str_find(text, PACKED_PART_CLOSING);
    if (length == text.len)
        return refuse_damaged(u);
    if (!inflate_part(u, str_upto(text, length)))
        return false;
    input_consume(u->in, (size_t)(text.ptr - whole.ptr) + length);
    return true;
}

// The bytes not yet taken: at least `count`, unless the profile ends or fails first.
static inline struct str peek_bytes(struct unpacker *u, size_t count) {
    while (u->bytes.len - u->place < count) {
        if (u->has_all_parts || u->stopped)
            break;
        u->stopped = !read_part(u);
    }
    return str_from(buf_str(&u->bytes), u->place);
}

// A number up to `limit`. Otherwise 0, and the reading is stopped.
static uweight_t take_number(struct unpacker *u, uweight_t limit) {
    struct str rest = peek_bytes(u, LONGEST_NUMBER);
    if (u->stopped)
        return 0;
    uweight_t value = 0;
    for (size_t i = 0; i < MIN(rest.len, LONGEST_NUMBER); i++) {
        value |= (uweight_t)(rest.ptr[i] & PACKED_DIGIT_MASK) << (PACKED_DIGIT_BITS * i);
        if (rest.ptr[i] & PACKED_MORE)
            continue;
        u->place += i + 1;
        if (value <= limit)
            return value;
        break;
    }
    refuse_damaged(u);
    return 0;
}

// Text that lasts until more is taken. It came from a line, so it is no longer than one.
static struct str take_text(struct unpacker *u) {
    size_t length = (size_t)take_number(u, MAX_LINE);
    if (!claim(u, length, BYTES_PER_BYTE))
        return STR("");
    struct str text = str_upto(peek_bytes(u, length), length);
    if (text.len < length && !u->stopped)
        refuse_damaged(u);
    u->place += text.len;
    return text;
}

// A weight is stored as a number of steps, with its sign in the lowest bit.
static weight_t take_weight(struct unpacker *u) {
    uweight_t stored = take_number(u, u->weight_limit);
    weight_t size = (weight_t)(stored >> 1) * u->step;
    bool is_negative = stored & 1;
    return is_negative ? -size : size;
}

static bool take_head(struct unpacker *u) {
    u->flags = (unsigned)take_number(u, PACKED_DIFF | PACKED_ORDERED);
    u->step = (weight_t)take_number(u, WEIGHT_MAX);
    struct str unit = take_text(u);
    if (u->stopped)
        return false;
    if (!u->step || str_has(unit, "\n"))
        return refuse_damaged(u);
    u->weight_limit = 2 * (uweight_t)(WEIGHT_MAX / u->step) + 1;
    if (u->pass == CHECKING)
        return true;
    return u->sink->start(u->sink->context, u->flags, unit);
}

static bool take_name(struct unpacker *u) {
    struct str name = take_text(u);
    if (u->pass == BUILDING) {
        uint32_t id = u->sink->add_name(u->sink->context, name);
        if (id == NO_ID || !vec_push(&u->names, id))
            return false;
    }
    take_number(u, UINT32_MAX); // its colour
    return !u->stopped;
}

static bool take_names(struct unpacker *u) {
    u->name_count = (size_t)take_number(u, SIZE_MAX);
    if (u->stopped || !claim(u, u->name_count, BYTES_PER_NAME))
        return false;
    if (!u->name_count)
        return refuse_damaged(u);
    for (size_t i = 0; i < u->name_count; i++)
        if (!take_name(u))
            return false;
    return true;
}

// A row shares frames with the one before, so a few bytes can stand for a million frames.
static bool measure_stack(struct unpacker *u) {
    u->all_frames += u->depth;
    if (u->all_frames > MOST_FRAMES)
        return refuse_large(u);
    bool may_recur = (u->flags & PACKED_ORDERED) && u->depth <= DEEPEST_RECURRING;
    if (may_recur)
        return true;
    return claim(u, u->depth, sizeof *u->frames.at);
}

// The fast way through frames, from `level` on, for as long as their numbers are at hand, sound,
// and of one or two bytes. Returns the level that it has reached.
static size_t take_short_frames(struct unpacker *u, size_t level) {
    const uint8_t *bytes = (const uint8_t *)u->bytes.ptr;
    size_t place = u->place;
    for (; level < u->depth && place + 1 < u->bytes.len; level++) {
        size_t number = bytes[place];
        size_t size = 1;
        if (number & PACKED_MORE) {
            size_t high = bytes[place + 1];
            if (high & PACKED_MORE)
                break;
            number = (number & PACKED_DIGIT_MASK) | (high << PACKED_DIGIT_BITS);
            size = 2;
        }
        if (number >= u->name_count)
            break;
        place += size;
        if (u->pass == BUILDING)
            u->frames.at[level] = u->names.at[number];
    }
    u->place = place;
    return level;
}

// Takes the frames of a stack that follow those that it shares with the one before.
static bool take_frames(struct unpacker *u, size_t shared) {
    if (u->pass == BUILDING && !vec_extend(&u->frames, u->depth))
        return false;
    size_t level = take_short_frames(u, shared);
    while (level < u->depth) {
        size_t number = (size_t)take_number(u, u->name_count - 1);
        if (u->stopped)
            return false;
        if (u->pass == BUILDING)
            u->frames.at[level] = u->names.at[number];
        level = take_short_frames(u, level + 1);
    }
    return true;
}

static bool take_row(struct unpacker *u) {
    size_t shared = (size_t)take_number(u, u->depth);
    u->depth = shared + (size_t)take_number(u, MAX_DEPTH - shared);
    if (!take_frames(u, shared))
        return false;
    weight_t before = 0;
    if (u->flags & PACKED_DIFF)
        before = take_weight(u);
    weight_t weight = take_weight(u);
    if (u->stopped)
        return false;
    if (u->pass == CHECKING)
        return measure_stack(u);
    struct stack stack = {.frames = u->frames.at, .depth = u->depth};
    return u->sink->add_row(u->sink->context, stack, before, weight);
}

static bool take_profile(struct unpacker *u, enum pass pass) {
    assert(pass == CHECKING || u->has_all_parts);
    u->pass = pass;
    u->place = 0;
    u->depth = 0;
    if (!take_head(u) || !take_names(u))
        return false;
    size_t rows = (size_t)take_number(u, SIZE_MAX);
    if (!claim(u, rows, BYTES_PER_ROW))
        return false;
    for (size_t i = 0; i < rows; i++)
        if (!take_row(u))
            return false;
    struct str excess = peek_bytes(u, 1);
    if (u->stopped)
        return false;
    if (excess.len)
        return refuse_damaged(u);
    return true;
}

static bool check_version(struct unpacker *u) {
    struct str text = input_peek(u->in, LONGEST_NUMBER);
    uint64_t version;
    if (!str_to_u64(str_split(&text, '"'), &version))
        return refuse_damaged(u);
    if (version != PACKED_ROWS_ONLY)
        return diag_fail(u->in->diag,
                         "%s: the SVG's profile has format version %" PRIu64
                         "; a newer stacktools reads it",
                         u->in->name, version);
    return true;
}

bool packed_read(struct input *in, const struct packed_sink *sink) {
    struct unpacker u = {.in = in, .sink = sink, .room = room_in_memory()};
    bool ok = check_version(&u) && take_profile(&u, CHECKING) && take_profile(&u, BUILDING);
    buf_free(&u.deflated);
    buf_free(&u.bytes);
    vec_free(&u.names);
    vec_free(&u.frames);
    return ok;
}
