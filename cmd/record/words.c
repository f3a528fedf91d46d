#include "record/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void words_add(struct words *words, const char *word) {
    buf_text(&words->bytes, word);
    buf_char(&words->bytes, '\0');
}

void words_split(struct words *words, const char *text) {
    struct str rest = str_of(text);
    while (rest.len) {
        buf_add(&words->bytes, str_split(&rest, ' '));
        buf_char(&words->bytes, '\0');
    }
}

void words_printf(struct words *words, const char *format, ...) {
    char *word;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&word, format, args);
    va_end(args);
    if (length < 0) {
        words->bytes.failed = true;
        return;
    }
    words_add(words, word);
    free(word);
}

void words_append(struct words *words, const struct words *more) {
    buf_add(&words->bytes, buf_str(&more->bytes));
    words->bytes.failed |= more->bytes.failed;
}

char *words_next(const struct words *words, const char *word) {
    size_t offset = 0;
    if (word)
        offset = (size_t)(word - words->bytes.ptr) + strlen(word) + 1;
    if (words->bytes.failed || offset >= words->bytes.len)
        return NULL;
    return words->bytes.ptr + offset;
}

static bool is_plain(char c) {
    return is_word(c) || is_one_of(c, "./:,=+@%-");
}

static void quote_word(const char *word, struct buf *line) {
    if (str_all(str_of(word), is_plain)) {
        buf_text(line, word);
        return;
    }
    buf_char(line, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buf_text(line, "'\\''");
        else
            buf_char(line, *word);
    }
    buf_char(line, '\'');
}

void words_quote(const struct words *words, struct buf *line) {
    for (char *word = words_next(words, NULL); word; word = words_next(words, word)) {
        if (word != words->bytes.ptr)
            buf_char(line, ' ');
        quote_word(word, line);
    }
    line->failed |= words->bytes.failed;
}

void words_free(struct words *words) {
    buf_free(&words->bytes);
}
