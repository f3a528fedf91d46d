#include "model/stack_writer.h"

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

// Makes the writer's text that of a stack.
static bool respell(struct stack_writer *writer, const struct intern *names, struct stack stack) {
    size_t shared = stack_common_depth(stack_of(&writer->frames), stack);
    writer->frames.len = shared;
    writer->ends.len = shared;
    writer->text.len = shared ? vec_last(&writer->ends) : 0;
    size_t fresh = stack.depth - shared;
    if (!vec_reserve(&writer->frames, fresh) || !vec_reserve(&writer->ends, fresh))
        return false;
    size_t end = writer->text.len;
    for (size_t i = shared; i < stack.depth; i++) {
        end += intern_key(names, stack.frames[i]).len + 1;
        writer->ends.at[i] = end;
        writer->frames.at[i] = stack.frames[i];
    }
    if (!buf_reserve(&writer->text, end - writer->text.len))
        return false;
    char *to = writer->text.ptr + writer->text.len;
    for (size_t i = shared; i < stack.depth; i++) {
        struct str name = intern_key(names, stack.frames[i]);
        to = mempcpy(to, name.ptr, name.len);
        *to++ = ';';
    }
    writer->frames.len = stack.depth;
    writer->ends.len = stack.depth;
    writer->text.len = end;
    return true;
}

void stack_write(struct stack_writer *writer, struct buf *out, const struct intern *names,
                 struct stack stack) {
    if (!stack.depth)
        return;
    if (!respell(writer, names, stack)) {
        out->failed = true;
        return;
    }
    if (needs_guard(intern_key(names, stack.frames[0]), stack.depth))
        buf_char(out, ';');
    buf_add(out, str_upto(buf_str(&writer->text), writer->text.len - 1));
}

void stack_writer_free(struct stack_writer *writer) {
    vec_free(&writer->frames);
    buf_free(&writer->text);
    vec_free(&writer->ends);
}
