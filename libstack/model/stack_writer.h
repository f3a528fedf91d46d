// Spells stacks as folded text.
#pragma once

#include "model/stack.h"

// Appends "root;caller;leaf", so that reading it gives the same stack again.
void stack_format(struct buf *out, const struct intern *names, struct stack stack);

// Spells one stack after another. Neighbours mostly start alike, so it keeps the last one's text.
// The zero value is ready.
struct stack_writer {
    id_vec frames;    // those of the last stack
    struct buf text;  // their names, each followed by ';'
    VEC(size_t) ends; // by frame: the length of the text up to and with its ';'
};

// Does as stack_format, but faster. All calls must give the same `names`.
void stack_write(struct stack_writer *writer, struct buf *out, const struct intern *names,
                 struct stack stack);

// Frees what a writer holds.
void stack_writer_free(struct stack_writer *writer);
