// What the readers of bcc, bpftrace and DTrace share. All three print a stack as lines, and its
// weight apart from them.
#pragma once

#include "collect/collector.h"

// The lines of one stack, kept as text until its end shows what they mean. Naming them only then
// also makes an endless stack cheap to refuse. The zero value is empty.
struct stack_lines {
    // The lines, joined without separators.
    struct buf text;
    // Where each line ends in `text`.
    id_vec ends;
    // The number of the first line in the input.
    uint64_t first;
};

// Copies a line. Fails if the stack passes the limit on its depth or on its size.
bool stack_lines_add(struct stack_lines *lines, const struct input *in, struct str line);
// Returns the number of lines.
static inline size_t stack_lines_count(const struct stack_lines *lines) {
    return lines->ends.len;
}
// Returns a line, which is valid until the next is added.
struct str stack_lines_at(const struct stack_lines *lines, size_t index);
// Forgets the lines, and keeps their memory.
void stack_lines_clear(struct stack_lines *lines);
// Releases the memory.
void stack_lines_free(struct stack_lines *lines);

// Fails with the refusal of a stack that is too deep, and that starts in the given line.
bool tracer_refuse_depth(const struct input *in, uint64_t line);

// Reports a weight that ends the input without a newline, since it may have lost digits. Call it
// for the line that holds the weight. Fails if the diag is strict.
bool tracer_check_weight_is_whole(const struct input *in);

// Tells whether hexadecimal digits, with or without "0x", are an address in a 64-bit kernel.
bool tracer_is_kernel_address(struct str address);

// Tells whether a symbol or bare address is one with which Linux's kernel stacks begin.
bool tracer_is_kernel_root(struct str symbol);
