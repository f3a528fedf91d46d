#include "model/line_chunk.h"

#include "model/header.h"
#include "model/line_shape.h"

// Files that were joined by cat each bring their own.
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// Returns what follows the '#'.
static struct str comment_text(struct str line) {
    return str_trim(str_from(str_trim(line), 1));
}

bool line_chunk_scan_head(const struct line_chunk *chunk, size_t *width) {
    struct str rest = buf_str(&chunk->text);
    while (rest.len) {
        struct str line = str_split(&rest, '\n');
        str_eat(&line, BYTE_ORDER_MARK);
        if (!str_trim(line).len)
            continue;
        if (!line_is_comment(line))
            return true;
        struct str comment = comment_text(line);
        if (!*width && str_eat(&comment, "runs:")) {
            struct runs runs = runs_parse(comment);
            *width = runs.before + runs.after;
        }
    }
    return false;
}

static enum parsed_kind kind_of(enum number_status status) {
    if (status == NUMBER_OK)
        return PARSED_STACK;
    return status == NUMBER_TOO_LARGE ? PARSED_TOO_HEAVY : PARSED_NO_WEIGHT;
}

static bool ends_in_number(struct str stack, weight_t *number) {
    return name_split_number(&stack, number) && str_last(stack) != ';';
}

// Parses a line under "# runs:". `chunk->runs` must have room for its weights.
static void parse_runs(struct line_chunk *chunk, struct str text, struct parsed_line *parsed,
                       struct str *stack) {
    weight_t *weights = chunk->runs.at + chunk->runs.len;
    parsed->kind = kind_of(line_split_folded(text, stack, weights, chunk->width));
    if (parsed->kind == PARSED_NO_WEIGHT && line_is_folded(text))
        parsed->kind = PARSED_TOO_NARROW;
    if (parsed->kind != PARSED_STACK)
        return;
    chunk->runs.len += chunk->width;
    parsed->line.weight = weights[chunk->width - 1];
    parsed->line.before = weights[chunk->width - 2];
    parsed->line.has_before = true;
    weight_t extra;
    parsed->is_wide = ends_in_number(*stack, &extra);
}

// `tab` points at the line's first tab, or is NULL.
static bool parse_line(struct line_chunk *chunk, struct str text, const char *tab) {
    str_eat(&text, BYTE_ORDER_MARK);
    if (!str_trim(text).len)
        return true;

    struct parsed_line parsed = {.kind = PARSED_STACK, .line.number = chunk->line_count};
    struct stack_line *line = &parsed.line;
    struct str stack = {0};
    if (line_is_comment(text)) {
        parsed.kind = PARSED_COMMENT;
        line->fields = comment_text(text);
    } else if (chunk->width) {
        if (!vec_reserve(&chunk->runs, chunk->width))
            return false;
        parse_runs(chunk, text, &parsed, &stack);
    } else if (line_split_event(text, tab, &stack, &line->fields)) {
        line->is_event = true;
    } else {
        parsed.kind = kind_of(line_split_folded(text, &stack, &line->weight, 1));
        line->has_before = ends_in_number(stack, &line->before);
    }

    if (tab && !line->is_event)
        chunk->has_tab_in_stack = true;
    size_t start = chunk->splitter.frames.len;
    if (parsed.kind == PARSED_STACK && !splitter_split(&chunk->splitter, stack))
        return false;
    line->stack.depth = chunk->splitter.frames.len - start;
    return vec_push(&chunk->lines, parsed);
}

// Most of a line repeats the previous stack, and need not be searched for a newline or a tab.
static bool parse_next_line(struct line_chunk *chunk, struct str *rest) {
    const char *start = rest->ptr;
    *rest = str_from(*rest, splitter_repeated(&chunk->splitter, *rest).len);
    struct str fresh = str_split(rest, '\n');
    struct str line = str_span(start, str_end(fresh));
    struct str unsearched = chunk->has_tab_in_stack ? line : fresh;
    return parse_line(chunk, line, line_find_tab(unsearched));
}

bool line_chunk_parse(struct line_chunk *chunk) {
    if (!buf_pad(&chunk->text, SPLITTER_PADDING))
        return false;
    chunk->line_count = 0;
    chunk->lines.len = 0;
    chunk->runs.len = 0;
    chunk->has_tab_in_stack = false;
    splitter_reset(&chunk->splitter);
    struct str rest = buf_str(&chunk->text);
    while (rest.len) {
        chunk->line_count++;
        if (!parse_next_line(chunk, &rest))
            return false;
    }
    return true;
}

bool line_chunk_publish(struct line_chunk *chunk, struct intern *names) {
    if (!splitter_publish(&chunk->splitter, names))
        return false;
    size_t next_frame = 0;
    size_t next_weight = 0;
    vec_each (parsed, &chunk->lines) {
        struct stack_line *line = &parsed->line;
        if (line->stack.depth)
            line->stack.frames = chunk->splitter.frames.at + next_frame;
        next_frame += line->stack.depth;
        if (chunk->width && parsed->kind == PARSED_STACK) {
            line->runs = chunk->runs.at + next_weight;
            next_weight += chunk->width;
        }
    }
    return true;
}

void line_chunk_free(struct line_chunk *chunk) {
    buf_free(&chunk->text);
    vec_free(&chunk->lines);
    vec_free(&chunk->runs);
    splitter_free(&chunk->splitter);
}
