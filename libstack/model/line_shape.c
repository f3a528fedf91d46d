#include "model/line_shape.h"

#include <assert.h>

bool line_is_comment(struct str line) {
    line = str_trim(line);
    if (str_at(line, 0) != '#')
        return false;
    return line.len == 1 || is_blank(line.ptr[1]);
}

static bool is_key_byte(char c) {
    return !is_blank(c) && c != '=' && c != ';' && c != '"';
}

static bool starts_with_field(struct str text) {
    struct str key = str_take(&text, is_key_byte);
    return key.len && str_at(text, 0) == '=';
}

const char *line_find_tab(struct str text) {
    size_t tab = str_index(text, '\t');
    return tab < text.len ? text.ptr + tab : NULL;
}

bool line_split_event(struct str line, const char *tab, struct str *stack, struct str *fields) {
    if (!tab)
        return false;
    *stack = str_trim(str_span(line.ptr, tab));
    *fields = str_trim(str_span(tab, str_end(line)));
    if (starts_with_field(*fields))
        return true;
    if (stack->len)
        return false;
    // That tab only indented the line.
    return line_split_event(*fields, line_find_tab(*fields), stack, fields);
}

bool line_is_event(struct str line) {
    struct str stack;
    struct str fields;
    return line_split_event(line, line_find_tab(line), &stack, &fields);
}

static bool is_number_byte(char c) {
    switch (c) {
    case '.':
    case '-':
    case '+':
    case 'e':
    case 'E':
        return true;
    default:
        return is_digit(c);
    }
}

// Removes a last number that stands after a blank. The blank stays.
static enum number_status take_number(struct str *text, weight_t *number) {
    struct str rest = *text;
    struct str digits = str_take_back(&rest, is_number_byte);
    if (!digits.len || !is_blank(str_last(rest)))
        return NUMBER_INVALID;
    *text = rest;
    return weight_parse(digits, number);
}

bool name_split_number(struct str *name, weight_t *number) {
    struct str rest = *name;
    if (take_number(&rest, number) != NUMBER_OK)
        return false;
    rest = str_trim_end(rest);
    if (!rest.len)
        return false;
    *name = rest;
    return true;
}

enum number_status line_split_folded(struct str line, struct str *stack, weight_t *weights,
                                     size_t count) {
    assert(count > 0);
    struct str rest = line;
    for (size_t taken = 1; taken <= count; taken++) {
        rest = str_trim_end(rest);
        enum number_status status = take_number(&rest, &weights[count - taken]);
        if (status != NUMBER_OK)
            return status;
    }
    *stack = str_trim(rest);
    // py-spy writes " 3" for samples without frames; DTrace's counts are indented further.
    if (!stack->len && rest.len > 1)
        return NUMBER_INVALID;
    // A nameless perf frame is one space.
    if (str_last(*stack) == ';' && str_ends(rest, ";  "))
        stack->len++;
    return NUMBER_OK;
}

bool line_is_folded(struct str line) {
    struct str stack;
    weight_t weight;
    return line_split_folded(line, &stack, &weight, 1) != NUMBER_INVALID;
}

// strace's lines end in a number too, and perf indents its own.
static bool is_as_we_write(struct str line) {
    if (line_is_event(line))
        return line.ptr[0] != ' ';
    if (is_blank(str_at(line, 0)))
        return false;
    struct str stack;
    weight_t weight;
    if (line_split_folded(line, &stack, &weight, 1) != NUMBER_OK)
        return false;
    return !str_ends(stack, " =");
}

bool lines_are_ours(struct str head) {
    bool found = false;
    while (str_has(head, "\n")) {
        struct str line = str_split(&head, '\n');
        if (line_is_comment(line))
            continue;
        if (!is_as_we_write(line))
            return false;
        found = true;
    }
    return found;
}
