#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct buf *out, struct str bytes) {
    if (!buf_reserve(out, (bytes.len + 2) / 3 * 4))
        return;
    char *to = out->ptr + out->len;
    for (size_t i = 0; i < bytes.len; i += 3) {
        uint32_t bits = (uint32_t)(uint8_t)bytes.ptr[i] << 16 |
                        (uint32_t)(uint8_t)str_at(bytes, i + 1) << 8 |
                        (uint8_t)str_at(bytes, i + 2);
        for (size_t k = 0; k < 4; k++)
            *to++ = (char)(i + k <= bytes.len ? alphabet[bits >> (18 - 6 * k) & 0x3f] : '=');
    }
    out->len = (size_t)(to - out->ptr);
}

bool base64_decode(struct buf *out, struct str text) {
    uint32_t bits = 0;
    for (size_t i = 0, held = 0; i < text.len; i++) {
        if (is_blank(text.ptr[i]) || text.ptr[i] == '=')
            continue;
        size_t value = str_index(STR_OBJECT(alphabet), text.ptr[i]);
        if (value >= strlen(alphabet))
            return false;
        bits = (bits & 0xff) << 6 | (uint32_t)value;
        if ((held += 6) >= 8)
            buf_char(out, (char)(bits >> (held -= 8)));
    }
    return true;
}
