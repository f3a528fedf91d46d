#include "draw/xml.h"

#include <iconv.h>
#include <math.h>

enum { REPLACEMENT = 0xfffd };

static bool convert(struct buf *out, struct str text, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 4 * text.len;
    bool ok = buf_reserve(out, room);
    char *from = (char *)text.ptr, *to = out->ptr;
    ok = ok && iconv(converter, &from, &text.len, &to, &room) != (size_t)-1;
    if (ok)
        out->len = (size_t)(to - out->ptr);
    iconv_close(converter);
    return ok;
}

static bool is_encoding_byte(char c) {
    return is_word(c) || c == '-' || c == '.';
}

bool xml_encoding_usable(const char *encoding) {
    const struct str probe = STR("<?xml a=\"1\"?> &#+-[]{}|");
    struct buf converted = {0};
    bool usable = is_alpha(encoding[0]) && str_all(str_of(encoding), is_encoding_byte) &&
                  convert(&converted, probe, encoding) && str_eq(buf_str(&converted), probe);
    buf_free(&converted);
    return usable;
}

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '&' && c != '<' && c != '>' && c != '"';
}

static void add_character(struct buf *out, uint32_t code, bool ascii_only) {
    if ((code < ' ' && code != '\t' && code != '\n') || code == 0x7f || code == 0xfffe ||
        code == 0xffff)
        code = REPLACEMENT;
    if (code == '&')
        buf_text(out, "&amp;");
    else if (code == '<')
        buf_text(out, "&lt;");
    else if (code == '>')
        buf_text(out, "&gt;");
    else if (code == '"')
        buf_text(out, "&quot;");
    else if (ascii_only || code < ' ')
        buf_printf(out, "&#%u;", (unsigned)code);
    else
        buf_utf8(out, code);
}

static bool is_utf8(struct str text) {
    uint32_t code;
    for (size_t size; (size = str_decode_utf8(text, &code));)
        text = str_from(text, size);
    return !text.len;
}

struct str xml_as_utf8(struct str text, const char *encoding, struct buf *scratch) {
    return encoding && !is_utf8(text) && convert(scratch, text, encoding) ? buf_str(scratch) : text;
}

void xml_text(struct buf *out, struct str text, const char *encoding) {
    struct buf converted = {0};
    text = xml_as_utf8(text, encoding, &converted);
    for (buf_add(out, str_take(&text, is_plain)); text.len;
         buf_add(out, str_take(&text, is_plain))) {
        uint32_t code;
        size_t size = str_decode_utf8(text, &code);
        add_character(out, size ? code : REPLACEMENT, encoding != NULL);
        text = str_from(text, MAX(size, 1));
    }
    buf_free(&converted);
}

void xml_number(struct buf *out, double value) {
    uint64_t hundredths = (uint64_t)llround(fmax(value, 0) * 100);
    buf_u64(out, hundredths / 100);
    if (hundredths % 100) {
        buf_char(out, '.');
        buf_char(out, (char)('0' + hundredths / 10 % 10));
    }
    if (hundredths % 10)
        buf_char(out, (char)('0' + hundredths % 10));
}
