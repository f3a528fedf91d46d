#include "base/decode.h"

#include <stdlib.h>

#include "base/decompress.h"
#include "base/unicode.h"

enum {
    MOST_COMPRESSION_LAYERS = 3,
    BYTE_ORDER_MARK = 0xfeff,
    UNIT_SIZE = 2,             // of UTF-16
    PAIR_SIZE = 2 * UNIT_SIZE, // of two surrogates
    UTF16_HEAD = 8,            // so many bytes show whether text is UTF-16
    LONGEST_UTF8 = 4,
};

static uint32_t utf16_unit(struct str bytes, size_t at, bool big_endian) {
    uint32_t first = (uint8_t)str_at(bytes, at);
    uint32_t second = (uint8_t)str_at(bytes, at + 1);
    if (big_endian)
        return first << 8 | second;
    return second << 8 | first;
}

// Decodes the character at the start of `bytes`, and returns its size.
static size_t utf16_character(struct str bytes, bool big_endian, uint32_t *code) {
    uint32_t first = utf16_unit(bytes, 0, big_endian);
    uint32_t second = utf16_unit(bytes, UNIT_SIZE, big_endian);
    if (is_high_surrogate(first) && is_low_surrogate(second)) {
        *code = join_surrogates(first, second);
        return PAIR_SIZE;
    }
    *code = first;
    if (bytes.len < UNIT_SIZE || is_surrogate(first))
        *code = REPLACEMENT_CHARACTER;
    return UNIT_SIZE;
}

static ssize_t read_utf16(struct input *in, char *into, size_t size, bool big_endian) {
    struct str whole = input_peek(in->lower, PAIR_SIZE);
    struct str rest = whole;
    if (in->lower->failed)
        return -1;
    struct buf out = {.ptr = into, .cap = size}; // never has to grow
    size_t held_back =
        whole.len < PAIR_SIZE ? 0 : PAIR_SIZE - 1; // may be the start of a surrogate pair
    while (rest.len > held_back && out.len + LONGEST_UTF8 + 1 < size) {
        uint32_t code;
        rest = str_from(rest, utf16_character(rest, big_endian, &code));
        buf_utf8(&out, code);
    }
    input_consume(in->lower, whole.len - rest.len);
    return (ssize_t)out.len;
}

static ssize_t read_utf16_little(struct input *in, char *into, size_t size) {
    return read_utf16(in, into, size, false);
}

static ssize_t read_utf16_big(struct input *in, char *into, size_t size) {
    return read_utf16(in, into, size, true);
}

// Starts with a byte-order mark, or with ASCII text in 16-bit units.
static bool is_utf16(struct str head, bool big_endian) {
    if (utf16_unit(head, 0, big_endian) == BYTE_ORDER_MARK)
        return true;
    for (size_t at = 0; at < UTF16_HEAD; at += UNIT_SIZE) {
        uint32_t unit = utf16_unit(head, at, big_endian);
        bool is_control = unit < ' ' && !is_blank((char)unit);
        if (is_control || unit > '~')
            return false;
    }
    return true;
}

// Text that starts with lone carriage returns gets newlines for all who look at its bytes.
struct cr_lines {
    struct buf lines;
    size_t sent;
};

static ssize_t read_cr_lines(struct input *in, char *into, size_t size) {
    struct cr_lines *state = in->state;
    if (state->sent == state->lines.len) {
        state->sent = 0;
        if (input_lines(in->lower, &state->lines, size) != READ_DATA)
            return in->lower->failed ? -1 : 0;
    }
    struct str text = str_upto(str_from(buf_str(&state->lines), state->sent), size);
    memcpy(into, text.ptr, text.len);
    state->sent += text.len;
    return (ssize_t)text.len;
}

static void close_cr_lines(struct input *in) {
    struct cr_lines *state = in->state;
    buf_free(&state->lines);
}

static bool push_cr_lines(struct input *in) {
    static const struct input_source source = {read_cr_lines, close_cr_lines};
    struct cr_lines *state = calloc(1, sizeof *state);
    if (!state)
        return false;
    return input_push(in, &source, state);
}

static bool has_cr_lines(struct str head) {
    return str_index(head, '\r') + 1 < head.len && str_index(head, '\n') == head.len &&
           str_index(head, '\0') == head.len;
}

static bool undo_compression(struct input *in) {
    for (int layer = 0; layer < MOST_COMPRESSION_LAYERS; layer++) {
        enum compression kind = compression_of(input_peek(in, COMPRESSION_MAGIC_SIZE));
        if (kind == COMPRESSION_NONE)
            break;
        if (!decompress_input(in, kind))
            return false;
    }
    return true;
}

static bool undo_utf16(struct input *in) {
    static const struct input_source little_endian = {read_utf16_little, NULL};
    static const struct input_source big_endian = {read_utf16_big, NULL};
    struct str head = input_peek(in, UTF16_HEAD);
    if (is_utf16(head, false))
        return input_push(in, &little_endian, NULL);
    if (is_utf16(head, true))
        return input_push(in, &big_endian, NULL);
    return true;
}

static void skip_byte_order_mark(struct input *in) {
    const char *mark = "\xef\xbb\xbf";
    if (str_starts(input_peek(in, strlen(mark)), mark))
        input_consume(in, strlen(mark));
}

bool decode_as_needed(struct input *in) {
    if (!undo_compression(in) || !undo_utf16(in))
        return false;
    skip_byte_order_mark(in);
    if (has_cr_lines(input_buffered(in)) && !push_cr_lines(in))
        return false;
    return !in->failed;
}
