#include "collect/place_text.h"

// perf prints "??:0" for an unknown line, and the object's name for a frame without DWARF.
static void split_line(struct frame *frame) {
    struct str text = frame->file;
    text = str_upto(text, str_find(text, " (discriminator "));
    struct str digits = str_take_back(&text, is_digit);
    bool has_line = str_chop(&text, ":") && str_to_u64(digits, &frame->line);
    frame->flags &= ~(unsigned)FRAME_HAS_PLACE_TEXT;
    frame->file = text;
    if (!has_line || str_is(text, "??")) {
        frame->file = STR("");
        frame->line = 0;
    }
}

static struct str decode_url(struct str url, struct buf *path) {
    path->len = 0;
    for (size_t i = 0; i < url.len; i++) {
        struct str digits = str_upto(str_from(url, i + 1), 2);
        if (url.ptr[i] == '%' && digits.len == 2 && str_all(digits, is_hex)) {
            buf_char(path, (char)str_take_hex(&digits));
            i += 2;
        } else {
            buf_char(path, url.ptr[i]);
        }
    }
    return buf_str(path);
}

void place_text_resolve(struct frame *frame, struct buf *scratch) {
    if (frame->flags & FRAME_HAS_PLACE_TEXT)
        split_line(frame);
    if (str_starts(frame->file, "file:///"))
        frame->file = decode_url(str_from(frame->file, strlen("file://")), scratch);
}
