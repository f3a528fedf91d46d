#include "base/terminal.h"

#include <utf8proc.h>

#include "base/unicode.h"

// DEL and the C1 controls lie from the first of these up to the second.
enum { DELETE = 0x7f, NO_BREAK_SPACE = 0xa0 };

static bool is_control(uint32_t code) {
    return code < ' ' || (code >= DELETE && code < NO_BREAK_SPACE);
}

// Removes a character and returns it as it will be shown.
static uint32_t take_shown(struct str *text) {
    uint32_t code;
    size_t size = str_decode_utf8(*text, &code);
    *text = str_from(*text, MAX(size, 1));
    if (!size || is_control(code))
        return REPLACEMENT_CHARACTER;
    return code;
}

static size_t columns_of(uint32_t code) {
    if (code < DELETE)
        return 1;
    // Terminals give a spacing mark, such as most Indic vowel signs, a column; utf8proc does not.
    if (utf8proc_category((utf8proc_int32_t)code) == UTF8PROC_CATEGORY_MC)
        return 1;
    return (size_t)utf8proc_charwidth((utf8proc_int32_t)code);
}

// Removes the combining marks at the start of a text, which have lost their letter.
static void drop_marks(struct str *text) {
    struct str rest = *text;
    while (rest.len) {
        if (columns_of(take_shown(&rest)) > 0)
            return;
        *text = rest;
    }
}

size_t terminal_width(struct str text) {
    size_t width = 0;
    while (text.len)
        width += columns_of(take_shown(&text));
    return width;
}

struct str terminal_fit(struct str text, size_t columns) {
    for (struct str rest = text; rest.len;) {
        size_t length = text.len - rest.len;
        size_t width = columns_of(take_shown(&rest));
        if (width > columns)
            return str_upto(text, length);
        columns -= width;
    }
    return text;
}

void terminal_text(struct buf *out, struct str text, size_t columns) {
    size_t width = terminal_width(text);
    if (width > columns && columns > strlen("...")) {
        size_t kept = columns - strlen("...");
        terminal_text(out, terminal_fit(text, kept / 2), SIZE_MAX);
        buf_text(out, "...");
        while (width > kept - kept / 2)
            width -= columns_of(take_shown(&text));
        drop_marks(&text);
    }
    while (text.len)
        buf_utf8(out, take_shown(&text));
}

size_t terminal_harmless_length(struct str text, size_t *control_size) {
    for (size_t at = 0; at < text.len;) {
        struct str rest = str_from(text, at);
        uint32_t code;
        size_t size = str_decode_utf8(rest, &code);
        if (!size) {
            // A terminal that does not speak UTF-8 takes a stray byte for a character.
            code = (uint8_t)rest.ptr[0];
            size = 1;
        }
        bool is_layout = code == '\t' || code == '\n' || str_starts(rest, "\r\n");
        if (is_control(code) && !is_layout) {
            *control_size = size;
            return at;
        }
        at += size;
    }
    *control_size = 0;
    return text.len;
}

void terminal_lines(struct buf *out, struct str text) {
    while (text.len) {
        size_t control_size;
        size_t length = terminal_harmless_length(text, &control_size);
        buf_add(out, str_upto(text, length));
        if (control_size)
            buf_utf8(out, REPLACEMENT_CHARACTER);
        text = str_from(text, length + control_size);
    }
}
