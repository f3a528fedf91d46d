#include "model/lines.h"

#include "base/pipeline.h"
#include "model/splitter.h"

enum { CHUNK_SIZE = 256 << 10 };

enum line_kind { LINE_STACK, LINE_COMMENT, LINE_NO_WEIGHT, LINE_TOO_HEAVY };

struct parsed_line {
    enum line_kind kind;
    struct stack_line line; // numbered within the chunk, and with only the depth of its stack
};

struct worker {
    struct buf text;
    uint64_t line_count;
    bool has_tabs; // or no line needs searching for one
    VEC(struct parsed_line) lines;
    struct splitter splitter;
};

struct shared {
    struct line_reader *reader;
    struct input *in;
    uint64_t lines_before;
    uint64_t stacks, pairs, events; // lines so far: in all, with two weights, and with fields
};

static bool is_number_byte(char c) {
    return is_digit(c) || c == '.' || c == '-' || c == '+' || (c | 0x20) == 'e';
}

// Removes a number that stands after a blank.
static enum number_status take_number(struct str *text, weight_t *number) {
    struct str rest = *text, digits = str_take_back(&rest, is_number_byte);
    if (!digits.len || !is_blank(str_last(rest)))
        return NUMBER_INVALID;
    *text = rest;
    return weight_parse(digits, number);
}

bool name_split_number(struct str *name, weight_t *number) {
    struct str rest = *name;
    if (take_number(&rest, number) != NUMBER_OK || !str_trim_end(rest).len)
        return false;
    *name = str_trim_end(rest);
    return true;
}

bool line_is_comment(struct str line) {
    line = str_trim(line);
    return str_at(line, 0) == '#' && (line.len == 1 || is_blank(line.ptr[1]));
}

static bool is_key_byte(char c) {
    return !is_blank(c) && c != '=' && c != ';' && c != '"';
}

// Splits an event into its stack and fields.
static bool split_event(struct str line, struct str *stack, struct str *fields) {
    size_t tab = str_index(line, '\t');
    if (tab == line.len)
        return false;
    struct str rest = str_trim(str_from(line, tab));
    *stack = str_trim(str_upto(line, tab));
    *fields = rest;
    if (str_take(&rest, is_key_byte).len && str_at(rest, 0) == '=')
        return true;
    // A line may be indented with a tab, too.
    return !stack->len && split_event(*fields, stack, fields);
}

bool line_is_event(struct str line) {
    struct str stack, fields;
    return split_event(line, &stack, &fields);
}

static enum line_kind split_folded(struct str line, struct str *stack, weight_t *weight) {
    struct str rest = str_trim_end(line);
    enum number_status status = take_number(&rest, weight);
    if (status != NUMBER_OK)
        return status == NUMBER_INVALID ? LINE_NO_WEIGHT : LINE_TOO_HEAVY;
    *stack = str_trim(rest);
    // py-spy writes " 3" for samples without frames; DTrace's counts are indented further.
    if (!stack->len && rest.len > 1)
        return LINE_NO_WEIGHT;
    // A nameless perf frame is one space.
    if (str_last(*stack) == ';' && str_ends(rest, ";  "))
        stack->len++;
    return LINE_STACK;
}

bool line_is_folded(struct str line) {
    struct str stack;
    weight_t weight;
    return split_folded(line, &stack, &weight) != LINE_NO_WEIGHT;
}

// strace's lines end in a number too, and perf indents its own.
static bool is_as_we_write(struct str line) {
    if (line_is_event(line))
        return line.ptr[0] != ' ';
    struct str stack;
    weight_t weight;
    if (is_blank(str_at(line, 0)) || split_folded(line, &stack, &weight) != LINE_STACK)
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

static bool parse_line(struct worker *w, struct str text) {
    str_eat(&text, "\xef\xbb\xbf"); // files joined by cat each bring their byte-order mark
    if (!str_trim(text).len)
        return true;
    struct parsed_line parsed = {.line.number = w->line_count};
    struct stack_line *line = &parsed.line;
    struct str stack = {0};
    if (line_is_comment(text)) {
        parsed.kind = LINE_COMMENT;
        line->fields = str_trim(str_from(str_trim(text), 1));
    } else if (!(line->is_event = w->has_tabs && split_event(text, &stack, &line->fields))) {
        parsed.kind = split_folded(text, &stack, &line->weight);
        struct str name = stack;
        line->has_before = name_split_number(&name, &line->before) && str_last(name) != ';';
    }
    size_t start = w->splitter.frames.len;
    if (parsed.kind == LINE_STACK && !splitter_split(&w->splitter, stack))
        return false;
    line->stack.depth = w->splitter.frames.len - start;
    return vec_push(&w->lines, parsed);
}

static bool take_chunk(void *shared, void *worker) {
    return input_lines(((struct shared *)shared)->in, &((struct worker *)worker)->text, CHUNK_SIZE);
}

static bool parse_chunk(const void *shared, void *worker) {
    (void)shared;
    struct worker *w = worker;
    w->line_count = w->lines.len = 0;
    w->has_tabs = str_index(buf_str(&w->text), '\t') < w->text.len;
    splitter_reset(&w->splitter);
    for (struct str rest = buf_str(&w->text); rest.len;) {
        w->line_count++;
        if (!parse_line(w, str_split(&rest, '\n')))
            return false;
    }
    return true;
}

static bool accept_comment(struct shared *s, const struct stack_line *line) {
    struct str text = line->fields;
    if (str_eat(&text, "format:"))
        s->reader->declared_folded |= str_is(str_trim(text), "folded");
    else if (!s->reader->ignores_unit && str_eat(&text, "unit:")) {
        struct buf place = {0};
        buf_printf(&place, "%s:%" PRIu64, s->in->name, line->number);
        bool ok = profile_header_set_unit(&s->reader->profile->header, str_trim(text),
                                          buf_cstr(&place), s->in->diag);
        buf_free(&place);
        return ok;
    }
    return true;
}

// A last line may lack its newline, but then it must be of the same kind as all before it.
// Returns what shows that it was cut, or NULL.
static const char *sign_of_cut(const struct shared *s, const struct stack_line *line) {
    if (!s->stacks || line->is_event)
        return NULL;
    if (s->events == s->stacks)
        return "the events are cut short in their last line";
    bool is_diff = s->pairs == s->stacks && !s->reader->declared_folded && !s->reader->never_diff;
    if (is_diff && !line->has_before)
        return "the diff is cut short in its last line (if it is no diff, give --no-diff)";
    return NULL;
}

static bool accept_line(struct shared *s, const struct parsed_line *parsed, bool has_newline) {
    const struct stack_line *line = &parsed->line;
    switch (parsed->kind) {
    case LINE_COMMENT:
        return accept_comment(s, line);
    case LINE_NO_WEIGHT:
        return damage_note(&s->reader->damage, line->number,
                           "the line does not end in a weight, as in `main;work 12`");
    case LINE_TOO_HEAVY:
        return diag_fail(s->in->diag,
                         "%s:%" PRIu64 ": the weight overflows " WEIGHT_LIMIT_TEXT
                         "; use a larger unit",
                         s->in->name, line->number);
    case LINE_STACK:
        break;
    }
    if (line->stack.depth > MAX_DEPTH)
        return diag_fail(s->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, s->in->name, line->number);
    const char *cut = has_newline ? NULL : sign_of_cut(s, line);
    if (cut)
        return damage_note(&s->reader->damage, line->number, cut);
    s->stacks++;
    s->pairs += line->has_before;
    s->events += line->is_event;
    return s->reader->accept(s->reader, line);
}

static bool commit_chunk(void *shared, void *worker) {
    struct shared *s = shared;
    struct worker *w = worker;
    struct profile *profile = s->reader->profile;
    if (!splitter_publish(&w->splitter, &profile->names))
        return false;
    size_t start = 0;
    vec_each (parsed, &w->lines) {
        struct stack_line *line = &parsed->line;
        bool has_newline = line->number < w->line_count || str_last(buf_str(&w->text)) == '\n';
        line->number += s->lines_before;
        if (line->stack.depth)
            line->stack.frames = w->splitter.frames.at + start;
        start += line->stack.depth;
        if (!accept_line(s, parsed, has_newline))
            return false;
    }
    s->lines_before += w->line_count;
    return !s->reader->pause || s->reader->pause(s->reader);
}

static void release_worker(void *worker) {
    struct worker *w = worker;
    buf_free(&w->text);
    vec_free(&w->lines);
    splitter_free(&w->splitter);
}

bool lines_read(struct line_reader *reader, struct input *in) {
    static const struct pipeline pipeline = {sizeof(struct worker), take_chunk, parse_chunk,
                                             commit_chunk, release_worker};
    struct shared shared = {.reader = reader, .in = in};
    reader->damage = (struct damage){.in = in};
    reader->declared_folded = false;
    return pipeline_run(&pipeline, &shared, reader->threads) && !in->failed;
}
