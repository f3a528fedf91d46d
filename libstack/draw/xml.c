#include "draw/xml.h"

#include <assert.h>
#include <iconv.h>
#include <math.h>

#include "base/unicode.h"

enum { DELETE = 0x7f };
enum { LONGEST_UTF8 = 4 }; // bytes of one character

static bool run_converter(iconv_t converter, struct buf *out, struct str text) {
    size_t room = LONGEST_UTF8 * text.len;
    if (!buf_reserve(out, room))
        return false;
    char *from = (char *)text.ptr;
    char *to = out->ptr;
    if (iconv(converter, &from, &text.len, &to, &room) == (size_t)-1)
        return false;
    out->len = (size_t)(to - out->ptr);
    return true;
}

// Returns whether the text could be turned from the encoding into UTF-8.
static bool convert(struct buf *out, struct str text, const char *encoding) {
    assert(out->len == 0);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    bool converted = run_converter(converter, out, text);
    iconv_close(converter);
    return converted;
}

static bool is_encoding_byte(char c) {
    return is_word(c) || is_one_of(c, "-.");
}

bool xml_encoding_usable(const char *encoding) {
    bool is_xml_name = is_alpha(encoding[0]) && str_all(str_of(encoding), is_encoding_byte);
    if (!is_xml_name)
        return false;
    // Markup must mean in the encoding what it means in ASCII.
    const struct str probe = STR("<?xml a=\"1\"?> &#+-[]{}|");
    struct buf converted = {0};
    bool usable = convert(&converted, probe, encoding) && str_eq(buf_str(&converted), probe);
    buf_free(&converted);
    return usable;
}

// Whether a byte may be written as it is.
static bool is_plain(char c) {
    switch (c) {
    case '&':
    case '<':
    case '>':
    case '"':
        return false;
    default:
        return c >= ' ' && c <= '~';
    }
}

// Whether XML forbids a character, or it is a control that no name should show.
static bool is_forbidden(uint32_t code) {
    switch (code) {
    case '\t':
    case '\n':
        return false;
    case DELETE:
    case 0xfffe:
    case 0xffff:
        return true;
    default:
        return code < ' ';
    }
}

static void add_character(struct buf *out, uint32_t code, bool ascii_only) {
    if (is_forbidden(code))
        code = REPLACEMENT_CHARACTER;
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

struct str xml_as_utf8(struct str text, const char *encoding, struct buf *scratch) {
    if (!encoding || str_is_utf8(text))
        return text;
    if (!convert(scratch, text, encoding))
        return text;
    return buf_str(scratch);
}

void xml_text(struct buf *out, struct str text, const char *encoding) {
    struct buf converted = {0};
    text = xml_as_utf8(text, encoding, &converted);
    for (;;) {
        buf_add(out, str_take(&text, is_plain));
        if (!text.len)
            break;
        uint32_t code;
        size_t size = str_decode_utf8(text, &code);
        if (!size) {
            code = REPLACEMENT_CHARACTER;
            size = 1;
        }
        add_character(out, code, encoding != NULL);
        text = str_from(text, size);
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
