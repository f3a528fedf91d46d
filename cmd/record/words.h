// Command lines that are built word by word.
#pragma once

#include "base/buf.h"

// A list of words. The zero value is empty.
struct words {
    struct buf bytes; // The words, each with a NUL after it. A lack of memory sticks here.
};

// Appends one word.
void words_add(struct words *words, const char *word);
// Appends each word of a text in which spaces part them.
void words_split(struct words *words, const char *text);
// Appends one word, as printf would print it.
void words_printf(struct words *words, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Appends all the words of another list.
void words_append(struct words *words, const struct words *more);
// Returns the word after this one, the first after NULL, and NULL after the last.
char *words_next(const struct words *words, const char *word);
// Appends the words to a line for the shell, quoted where they need it, with spaces between them.
void words_quote(const struct words *words, struct buf *line);
// Frees the list, and leaves it empty.
void words_free(struct words *words);
