#include "model/stack.h"

#include "base/scan.h"

size_t stack_common_depth(struct stack a, struct stack b) {
    return scan_common_prefix(stack_key(a), stack_key(b)) / sizeof *a.frames;
}

// Returns whether a name starts like gzip or zstd data, or with a byte-order mark.
static bool starts_like_encoding(struct str name) {
    static const char *const marks[] = {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xef\xbb\xbf", "\xff\xfe",
                                        "\xfe\xff"};
    // Nearly all names have ASCII here, and none of the marks does.
    if ((uint8_t)str_at(name, 1) < 0x80)
        return false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (str_starts(name, marks[i]))
            return true;
    return false;
}

// Readers take a leading "# " for a comment, drop leading blanks and undo encodings, but they
// skip a leading ';'.
static bool needs_guard(struct str root, size_t depth) {
    if (str_starts(root, "# "))
        return true;
    if (depth == 1 && str_is(root, "#"))
        return true;
    return is_blank(str_at(root, 0)) || starts_like_encoding(root);
}

void stack_format(struct buf *out, const struct intern *names, struct stack stack) {
    if (!stack.depth)
        return;
    if (needs_guard(intern_key(names, stack.frames[0]), stack.depth))
        buf_char(out, ';');
    for (size_t i = 0; i < stack.depth; i++) {
        struct str name = intern_key(names, stack.frames[i]);
        if (!buf_reserve(out, name.len + 1))
            return;
        memcpy(out->ptr + out->len, name.ptr, name.len);
        out->len += name.len;
        out->ptr[out->len++] = ';';
    }
    out->len--;
}

// Returns what stands for a byte of a name in folded text.
static char folded_byte(char c) {
    switch (c) {
    case ';':
        return ':';
    case '\t':
    case '\n':
    case '\r':
        return ' ';
    default:
        return c;
    }
}

static bool is_plain_name_byte(char c) {
    return folded_byte(c) == c;
}

uint32_t name_intern(struct intern *names, struct str name) {
    if (!name.len)
        return intern_add(names, STR(NO_STACK_NAME));
    uint32_t id = intern_find(names, name);
    if (id != NO_ID)
        return id;
    if (str_all(name, is_plain_name_byte))
        return intern_add(names, name);

    struct buf clean = {0};
    for (size_t i = 0; i < name.len; i++)
        buf_char(&clean, folded_byte(name.ptr[i]));
    if (!clean.failed)
        id = intern_add(names, buf_str(&clean));
    buf_free(&clean);
    return id;
}

bool name_push(struct intern *names, id_vec *frames, struct str name) {
    uint32_t id = name_intern(names, name);
    if (id == NO_ID)
        return false;
    return vec_push(frames, id);
}

struct str name_without_mark(struct str name) {
    const size_t mark_length = strlen("_[k]");
    if (name.len <= mark_length || str_last(name) != ']')
        return name;
    struct str mark = str_from(name, name.len - mark_length);
    if (!str_starts(mark, "_[") || !is_one_of(mark.ptr[2], "kjiw"))
        return name;
    return str_upto(name, name.len - mark_length);
}
