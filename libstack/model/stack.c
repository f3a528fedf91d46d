#include "model/stack.h"

#include "base/scan.h"

size_t stack_common_depth(struct stack a, struct stack b) {
    return scan_common_prefix(stack_key(a), stack_key(b)) / sizeof *a.frames;
}

// Returns the byte that follows the first `length` of a name in a line, or -1 at the stack's end.
static int byte_after(struct spelled_name spelled, size_t length) {
    if (length < spelled.name.len)
        return (uint8_t)spelled.name.ptr[length];
    return spelled.has_callee ? ';' : -1;
}

int spelled_name_compare(struct spelled_name a, struct spelled_name b) {
    size_t shared = MIN(a.name.len, b.name.len);
    int order = memcmp(a.name.ptr, b.name.ptr, shared);
    if (order)
        return order;
    return byte_after(a, shared) - byte_after(b, shared);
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
