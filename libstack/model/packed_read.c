// A small file can stand for a vast profile, so each is gone through twice: to check and measure it
// as its parts are inflated, and then to hand it to the sink.
#include "base/room.h"
#include "model/packed_runs.h"

// Roughly the memory that things take, in arrays that grow by doubling.
enum { BYTES_PER_NAME = 64, BYTES_PER_ROW = 128 };
// A chart's stacks recur, and are stored once. Those deeper than this are presumed not to.
enum { DEEPEST_RECURRING = 4096 };

enum pass { CHECKING, BUILDING };

struct unpacker {
    struct packed_source source;
    const struct packed_sink *sink;
    enum pass pass;
    bool has_sections; // it is of version 2

    unsigned flags;
    weight_t step; // every weight is a multiple of it
    size_t name_count;
    id_vec names;  // the sink's id for each name's number
    id_vec frames; // the first `depth` are the latest row's stack
    size_t depth;

    packed_row_vec rows; // kept only where sections may refer to them
    id_vec row_frames;   // those of all the rows, kept only for samples
    struct packed_samples samples;
    struct packed_runs runs;
};

static weight_t take_weight(struct unpacker *u) {
    return source_signed(&u->source, u->step, WEIGHT_MAX);
}

// Speaks for memory that building the profile will take.
static bool claim(struct unpacker *u, size_t count, size_t size) {
    if (u->pass == BUILDING)
        return true;
    return source_claim(&u->source, count, size);
}

static bool has_samples(const struct unpacker *u) {
    return u->samples.samples.len > 0;
}

static bool start_sink(struct unpacker *u, struct str unit) {
    struct packed_head head = {.flags = u->flags, .unit = unit, .has_samples = has_samples(u)};
    head.header = &u->runs.header;
    if (head.has_samples) {
        head.event_name = buf_str(&u->samples.event_name);
        head.first_time = u->samples.samples.at[0].time;
    }
    return u->sink->start(u->sink->context, &head);
}

static bool take_head(struct unpacker *u) {
    u->flags = (unsigned)source_number(&u->source, PACKED_DIFF | PACKED_ORDERED);
    u->step = (weight_t)source_number(&u->source, WEIGHT_MAX);
    struct str unit = source_text(&u->source);
    if (u->source.stopped)
        return false;
    if (!u->step || str_has(unit, "\n"))
        return source_refuse_damaged(&u->source);
    if (u->pass == CHECKING)
        return true;
    return start_sink(u, unit);
}

static bool take_name(struct unpacker *u) {
    struct str name = source_text(&u->source);
    if (u->pass == BUILDING) {
        uint32_t id = u->sink->add_name(u->sink->context, name);
        if (id == NO_ID || !vec_push(&u->names, id))
            return false;
    }
    source_number(&u->source, UINT32_MAX); // its colour
    return !u->source.stopped;
}

static bool take_names(struct unpacker *u) {
    u->name_count = (size_t)source_number(&u->source, SIZE_MAX);
    if (u->source.stopped || !claim(u, u->name_count, BYTES_PER_NAME))
        return false;
    if (!u->name_count)
        return source_refuse_damaged(&u->source);
    for (size_t i = 0; i < u->name_count; i++)
        if (!take_name(u))
            return false;
    return true;
}

// A row shares frames with the one before, so a few bytes can stand for a million frames.
static bool measure_stack(struct unpacker *u) {
    if (!source_count_frames(&u->source, u->depth))
        return false;
    if (u->has_sections) // it is kept here as well, in an array that doubles
        return claim(u, 3 * u->depth, sizeof *u->frames.at);
    bool may_recur = (u->flags & PACKED_ORDERED) && u->depth <= DEEPEST_RECURRING;
    if (may_recur)
        return true;
    return claim(u, u->depth, sizeof *u->frames.at);
}

// The fast way through frames, from `level` on, for as long as their numbers are at hand, sound,
// and of one or two bytes. Returns the level that it has reached.
static size_t take_short_frames(struct unpacker *u, size_t level) {
    const uint8_t *bytes = (const uint8_t *)u->source.bytes.ptr;
    size_t place = u->source.place;
    for (; level < u->depth && place + 1 < u->source.bytes.len; level++) {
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
    u->source.place = place;
    return level;
}

// Takes the frames of a stack that follow those that it shares with the one before.
static bool take_frames(struct unpacker *u, size_t shared) {
    if (u->pass == BUILDING && !vec_extend(&u->frames, u->depth))
        return false;
    size_t level = take_short_frames(u, shared);
    while (level < u->depth) {
        size_t number = (size_t)source_number(&u->source, u->name_count - 1);
        if (u->source.stopped)
            return false;
        if (u->pass == BUILDING)
            u->frames.at[level] = u->names.at[number];
        level = take_short_frames(u, level + 1);
    }
    return true;
}

// Notes what sections need to know of a row.
static bool remember_row(struct unpacker *u, weight_t before, weight_t weight) {
    if (!u->has_sections)
        return true;
    struct packed_row row = {.weight = weight, .before = before, .depth = u->depth};
    if (u->rows.len)
        row.start = vec_last(&u->rows).start + vec_last(&u->rows).depth;
    return vec_push(&u->rows, row);
}

static bool deliver_row(struct unpacker *u, size_t index, weight_t before, weight_t weight) {
    struct stack stack = {.frames = u->frames.at, .depth = u->depth};
    const weight_t pair[] = {before, weight};
    const weight_t *columns = packed_runs_of_row(&u->runs, index);
    if (!columns)
        columns = pair;
    return u->sink->add_row(u->sink->context, stack, columns, weight);
}

static bool take_row(struct unpacker *u, size_t index) {
    size_t shared = (size_t)source_number(&u->source, u->depth);
    u->depth = shared + (size_t)source_number(&u->source, MAX_DEPTH - shared);
    if (!take_frames(u, shared))
        return false;
    weight_t before = 0;
    if (u->flags & PACKED_DIFF)
        before = take_weight(u);
    weight_t weight = take_weight(u);
    if (u->source.stopped)
        return false;
    if (u->pass == CHECKING)
        return measure_stack(u) && remember_row(u, before, weight);
    if (has_samples(u))
        return ids_append(&u->row_frames, u->frames.at, u->depth);
    return deliver_row(u, index, before, weight);
}

static bool take_rows(struct unpacker *u, enum pass pass) {
    u->pass = pass;
    u->depth = 0;
    if (!take_head(u) || !take_names(u))
        return false;
    size_t rows = (size_t)source_number(&u->source, SIZE_MAX);
    if (!claim(u, rows, BYTES_PER_ROW))
        return false;
    for (size_t i = 0; i < rows; i++)
        if (!take_row(u, i))
            return false;
    return !u->source.stopped;
}

static bool take_section_body(struct unpacker *u, uweight_t tag, size_t length) {
    if (tag == PACKED_SAMPLES) {
        if (has_samples(u) || (u->flags & PACKED_DIFF))
            return source_refuse_damaged(&u->source);
        return packed_samples_take(&u->samples, &u->source, &u->rows, u->step);
    }
    if (tag == PACKED_RUNS) {
        if (!(u->flags & PACKED_DIFF))
            return source_refuse_damaged(&u->source);
        return packed_runs_take(&u->runs, &u->source, &u->rows);
    }
    if (tag == PACKED_THREAD_NAMES)
        return packed_samples_take_names(&u->samples, &u->source);
    u->source.place += MIN(source_peek(&u->source, length).len, length);
    return !u->source.stopped;
}

static bool take_section(struct unpacker *u) {
    uweight_t tag = source_number(&u->source, UINT64_MAX);
    size_t length = (size_t)source_number(&u->source, SIZE_MAX);
    size_t start = u->source.place;
    if (u->source.stopped || !take_section_body(u, tag, length))
        return false;
    if (u->source.place - start != length)
        return source_refuse_damaged(&u->source);
    return true;
}

static bool check_profile(struct unpacker *u) {
    if (!take_rows(u, CHECKING))
        return false;
    while (source_peek(&u->source, 1).len) {
        if (u->source.stopped)
            return false;
        if (!u->has_sections)
            return source_refuse_damaged(&u->source);
        if (!take_section(u))
            return false;
    }
    return !u->source.stopped;
}

static bool build_profile(struct unpacker *u) {
    source_rewind(&u->source);
    if (!take_rows(u, BUILDING))
        return false;
    if (!has_samples(u))
        return true;
    enum packed_order order = PACKED_BY_TIME;
    if (u->flags & PACKED_ORDERED)
        order = u->sink->chart_order;
    return packed_samples_deliver(&u->samples, &u->rows, u->row_frames.at, u->sink, order);
}

static bool check_version(struct unpacker *u) {
    struct str text = input_peek(u->source.in, PACKED_LONGEST_NUMBER);
    uint64_t version;
    if (!str_to_u64(str_split(&text, '"'), &version))
        return source_refuse_damaged(&u->source);
    u->has_sections = version == PACKED_WITH_SECTIONS;
    if (version != PACKED_ROWS_ONLY && !u->has_sections)
        return diag_fail(u->source.in->diag,
                         "%s: the SVG's profile has format version %" PRIu64
                         "; a newer stacktools reads it",
                         u->source.in->name, version);
    return true;
}

bool packed_read(struct input *in, const struct packed_sink *sink) {
    struct unpacker u = {.source = {.in = in, .room = room_in_memory()}, .sink = sink};
    bool ok = check_version(&u) && check_profile(&u) && build_profile(&u);
    source_free(&u.source);
    packed_samples_free(&u.samples);
    packed_runs_free(&u.runs);
    vec_free(&u.rows);
    vec_free(&u.row_frames);
    vec_free(&u.names);
    vec_free(&u.frames);
    return ok;
}
