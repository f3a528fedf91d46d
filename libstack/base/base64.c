#include "base/base64.h"

#include <limits.h>

// Three bytes make a group, which is written as four digits.
enum { GROUP_BYTES = 3, GROUP_DIGITS = 4, DIGIT_BITS = 6, DIGIT_MASK = 0x3f };

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct buf *out, struct str bytes) {
    size_t groups = (bytes.len + GROUP_BYTES - 1) / GROUP_BYTES;
    if (!buf_reserve(out, groups * GROUP_DIGITS))
        return;
    char *to = out->ptr + out->len;
    for (size_t at = 0; at < bytes.len; at += GROUP_BYTES) {
        uint32_t bits = (uint32_t)(uint8_t)bytes.ptr[at] << 2 * CHAR_BIT;
        bits |= (uint32_t)(uint8_t)str_at(bytes, at + 1) << CHAR_BIT;
        bits |= (uint8_t)str_at(bytes, at + 2);
        to[0] = alphabet[bits >> 3 * DIGIT_BITS];
        to[1] = alphabet[bits >> 2 * DIGIT_BITS & DIGIT_MASK];
        to[2] = alphabet[bits >> DIGIT_BITS & DIGIT_MASK];
        to[3] = alphabet[bits & DIGIT_MASK];
        to += GROUP_DIGITS;
    }
    size_t padding = groups * GROUP_BYTES - bytes.len;
    memset(to - padding, '=', padding);
    out->len += groups * GROUP_DIGITS;
}

bool base64_decode(struct buf *out, struct str text) {
    uint32_t bits = 0;
    size_t held = 0; // the number of low bits that are not in a byte yet
    for (size_t i = 0; i < text.len; i++) {
        if (is_blank(text.ptr[i]) || text.ptr[i] == '=')
            continue;
        size_t value = str_index(STR_OBJECT(alphabet), text.ptr[i]);
        if (value >= strlen(alphabet))
            return false;
        bits = (bits & UINT8_MAX) << DIGIT_BITS | (uint32_t)value;
        held += DIGIT_BITS;
        if (held >= CHAR_BIT) {
            held -= CHAR_BIT;
            buf_char(out, (char)(bits >> held));
        }
    }
    return true;
}
