#include "base/terminal.h"

enum { REPLACEMENT = 0xfffd, FIRST_WIDE = 0x2e80 };

// Removes a character and returns it as it will be shown.
static uint32_t take_shown(struct str *text) {
    uint32_t code;
    size_t size = str_decode_utf8(*text, &code);
    *text = str_from(*text, MAX(size, 1));
    return !size || code < ' ' || (code >= 0x7f && code < 0xa0) ? REPLACEMENT : code;
}

static size_t columns_of(uint32_t code) {
    return code >= FIRST_WIDE && code != REPLACEMENT ? 2 : 1;
}

size_t terminal_width(struct str text) {
    size_t width = 0;
    while (text.len)
        width += columns_of(take_shown(&text));
    return width;
}

struct str terminal_fit(struct str text, size_t columns) {
    for (struct str rest = text; rest.len;) {
        size_t length = text.len - rest.len, width = columns_of(take_shown(&rest));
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
    }
    while (text.len)
        buf_utf8(out, take_shown(&text));
}
