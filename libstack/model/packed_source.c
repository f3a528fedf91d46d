#include "model/packed_source.h"

#include <assert.h>
#include <zlib.h>

#include "base/base64.h"
#include "base/room.h"

#define MOST_FRAMES ((uint64_t)1 << 32) // in all stacks together

// Roughly the memory that a byte takes, in an array that grows by doubling.
enum { BYTES_PER_BYTE = 2 };

bool source_refuse_damaged(struct packed_source *source) {
    source->stopped = true;
    if (source->in->failed)
        return false;
    return diag_fail(source->in->diag,
                     "%s: the profile inside the SVG is damaged or cut short; "
                     "get the file again, as flamesvg wrote it",
                     source->in->name);
}

static bool refuse_large(struct packed_source *source) {
    source->stopped = true;
    return diag_fail(source->in->diag,
                     "%s: the profile inside the SVG unpacks to more than the limit of 2 GiB, four "
                     "billion frames, or the memory allowed (ulimit -v); get the file again, as "
                     "flamesvg wrote it, or allow more",
                     source->in->name);
}

bool source_claim(struct packed_source *source, size_t count, size_t size) {
    if (source->stopped)
        return false;
    if (count > source->room / size)
        return refuse_large(source);
    source->room -= count * size;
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

static bool inflate_part(struct packed_source *source, struct str text) {
    source->deflated.len = 0;
    bool is_base64 = base64_decode(&source->deflated, text);
    if (source->deflated.failed || !buf_reserve(&source->bytes, PACKED_PART_SIZE))
        return false;
    if (!is_base64 || !source->deflated.len)
        return source_refuse_damaged(source);

    uLongf size = PACKED_PART_SIZE;
    Bytef *to = (Bytef *)source->bytes.ptr + source->bytes.len;
    if (uncompress(to, &size, (const Bytef *)source->deflated.ptr, source->deflated.len) != Z_OK)
        return source_refuse_damaged(source);
    source->bytes.len += size;
    if (source->bytes.len > room_for_input())
        return refuse_large(source);
    return source_claim(source, size, BYTES_PER_BYTE);
}

// Inflates the next part, or finds that there are no more.
static bool read_part(struct packed_source *source) {
    if (!finish_tag(source->in))
        return source_refuse_damaged(source);
    struct str whole = input_peek(source->in, 2 * PACKED_PART_SIZE);
    struct str text = str_trim(whole);
    source->has_all_parts = str_starts(text, PACKED_CLOSING);
    if (source->has_all_parts)
        return true;
    if (!str_eat(&text, PACKED_PART_OPENING))
        return source_refuse_damaged(source);
    size_t length = str_find(text, PACKED_PART_CLOSING);
    if (length == text.len)
        return source_refuse_damaged(source);
    if (!inflate_part(source, str_upto(text, length)))
        return false;
    input_consume(source->in, (size_t)(text.ptr - whole.ptr) + length);
    return true;
}

struct str source_peek(struct packed_source *source, size_t count) {
    while (source->bytes.len - source->place < count) {
        if (source->has_all_parts || source->stopped)
            break;
        source->stopped = !read_part(source);
    }
    return str_from(buf_str(&source->bytes), source->place);
}

uweight_t source_number(struct packed_source *source, uweight_t limit) {
    struct str rest = source_peek(source, PACKED_LONGEST_NUMBER);
    if (source->stopped)
        return 0;
    uweight_t value = 0;
    for (size_t i = 0; i < MIN(rest.len, PACKED_LONGEST_NUMBER); i++) {
        value |= (uweight_t)(rest.ptr[i] & PACKED_DIGIT_MASK) << (PACKED_DIGIT_BITS * i);
        if (rest.ptr[i] & PACKED_MORE)
            continue;
        source->place += i + 1;
        if (value <= limit)
            return value;
        break;
    }
    source_refuse_damaged(source);
    return 0;
}

struct str source_text(struct packed_source *source) {
    // It came from a line, so it is no longer than one.
    size_t length = (size_t)source_number(source, MAX_LINE);
    if (!source->is_rewound && !source_claim(source, length, BYTES_PER_BYTE))
        return STR("");
    struct str text = str_upto(source_peek(source, length), length);
    if (text.len < length && !source->stopped)
        source_refuse_damaged(source);
    source->place += text.len;
    return text;
}

size_t source_index(struct packed_source *source, size_t count) {
    size_t index = (size_t)source_number(source, SIZE_MAX);
    if (index < count)
        return index;
    if (!source->stopped)
        source_refuse_damaged(source);
    return 0;
}

weight_t source_signed(struct packed_source *source, weight_t step, weight_t limit) {
    uweight_t stored = source_number(source, 2 * (uweight_t)limit + 1);
    uweight_t size;
    bool overflows = __builtin_mul_overflow((uweight_t)step, stored >> 1, &size);
    if (overflows || size > (uweight_t)limit) {
        source_refuse_damaged(source);
        return 0;
    }
    bool is_negative = stored & 1;
    return is_negative ? -(weight_t)size : (weight_t)size;
}

bool source_count_frames(struct packed_source *source, size_t depth) {
    source->all_frames += depth;
    if (source->all_frames > MOST_FRAMES)
        return refuse_large(source);
    return true;
}

void source_rewind(struct packed_source *source) {
    assert(source->has_all_parts);
    source->place = 0;
    source->is_rewound = true;
}

void source_free(struct packed_source *source) {
    buf_free(&source->deflated);
    buf_free(&source->bytes);
}
