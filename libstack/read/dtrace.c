// DTrace and SystemTap aggregations: frames, leaf first, then a line that is only a count. DTrace
// prints an aggregation's other keys before or after the frames, and indents them less.
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/tracer.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 2000, HEADER_LINES = 4, FRAME_INDENT = 14 };

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct stack_lines lines; // since the last count, with their indentation
    bool has_frames;          // one of `lines` is indented as DTrace indents frames
    bool is_dtrace;           // so was some line of the input, which therefore can have keys
    bool probe_follows;       // the line under DTrace's column headings
    id_vec stack;
    struct buf name;
};

static bool is_space(char c) {
    return c == ' ';
}

static size_t indent_of(struct str line) {
    return str_take(&line, is_space).len;
}

static bool is_number(struct str text) {
    text = str_trim(text);
    str_eat(&text, "-");
    return str_all(text, is_digit);
}

// A quick test that most frames pass, and no other line does.
static bool starts_as_frame(struct str line) {
    return str_starts(line, "              ") && is_alpha(str_at(line, FRAME_INDENT));
}

static bool is_indented_frame(struct str line) {
    if (starts_as_frame(line))
        return true;
    return indent_of(line) >= FRAME_INDENT && !is_number(str_word(&line));
}

static bool is_heading(struct str text) {
    return str_starts(text, "CPU") && str_ends(text, "FUNCTION:NAME");
}

static bool is_histogram_heading(struct str text) {
    return str_ends(text, " count") && str_has(text, "- Distribution -");
}

// "CPU ID FUNCTION:NAME", printed each time that a probe fires.
static bool is_probe_line(struct str text) {
    if (!is_digit(str_at(text, 0)))
        return false;
    struct str cpu = str_word(&text);
    struct str id = str_word(&text);
    struct str probe = str_word(&text);
    return str_all(cpu, is_digit) && str_all(id, is_digit) && str_has(probe, ":");
}

// Tells whether a line is one that only DTrace prints.
static bool is_sign_of_dtrace(struct str line) {
    struct str text = str_trim(line);
    if (is_heading(text) || is_histogram_heading(text))
        return true;
    return indent_of(line) == FRAME_INDENT && str_has(str_word(&text), "`");
}

// Judges the line before a count. perf prints bare addresses too, but without "0x".
static enum verdict judge_last_frame(struct str line) {
    struct str frame = str_trim(line);
    bool is_indented = is_blank(str_at(line, 0));
    if (str_has(frame, "`"))
        return is_indented ? VERDICT_SURE : VERDICT_MAYBE;
    if (line_is_folded(frame))
        return VERDICT_NO;
    if (str_starts(frame, "0x"))
        return str_has(frame, " : ") ? VERDICT_SURE : VERDICT_MAYBE;
    if (is_indented && !str_all(str_word(&frame), is_hex))
        return VERDICT_MAYBE;
    return VERDICT_NO;
}

static enum verdict sniff(struct str head) {
    enum verdict verdict = VERDICT_NO;
    bool has_record = false;
    struct str previous = {0};
    struct str line;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++) {
        if (line_is_folded(line) && str_has(line, ";"))
            return has_record ? verdict : VERDICT_NO;
        if (is_sign_of_dtrace(line))
            verdict = VERDICT_MAYBE;
        enum verdict record = VERDICT_NO;
        if (str_all(str_trim(line), is_digit))
            record = judge_last_frame(previous);
        if (record == VERDICT_SURE)
            return VERDICT_SURE;
        if (record == VERDICT_MAYBE) {
            has_record = true;
            verdict = VERDICT_MAYBE;
        }
        previous = line;
    }
    return verdict;
}

// SystemTap's "ADDRESS : SYMBOL+OFFSET/SIZE [MODULE]"
static struct str without_systemtap_address(struct str text) {
    struct str rest = text;
    if (!str_eat(&rest, "0x"))
        return text;
    str_take(&rest, is_hex);
    if (!str_eat(&rest, " : "))
        return text;
    return str_upto(rest, MIN(str_find(rest, "+0x"), str_find(rest, " [")));
}

static bool push_name(struct state *s, struct str name, unsigned flags) {
    if (s->stack.len >= MAX_DEPTH)
        return tracer_refuse_depth(s->in, s->lines.first);
    return collector_push(s->collector, &s->stack,
                          &(struct frame){.function = name, .flags = flags});
}

// Appends a line's frame, and those that jstack() shows inlined into it as "outer->inner".
static bool push_frames(struct state *s, struct str text) {
    text = symbol_without_offset(without_systemtap_address(text));
    size_t backquote = str_index(text, '`');
    size_t module = backquote < text.len ? backquote + 1 : 0;
    bool may_inline = !module && !str_has(text, "operator->");
    for (bool inlined = false; text.len; inlined = true) {
        struct str part = may_inline ? str_upto(text, str_find(text, "->")) : text;
        text = str_from(text, part.len + 2);
        buf_set(&s->name, str_upto(part, module));
        symbol_tidy(&s->name, symbol_tidy_java(str_from(part, module)));
        unsigned flags = inlined ? FRAME_IS_INLINED | FRAME_SHOWS_INLINED : 0;
        if (s->name.failed || !push_name(s, buf_str(&s->name), flags))
            return false;
    }
    return true;
}

// Appends a line's keys, which stand in padded columns.
static bool push_keys(struct state *s, struct str text) {
    for (text = str_trim(text); text.len;) {
        struct str key = str_upto(text, str_find(text, "  "));
        if (!push_name(s, key, FRAME_IS_LABEL))
            return false;
        text = str_trim(str_from(text, key.len));
    }
    return true;
}

static bool is_key_line(const struct state *s, struct str line) {
    if (starts_as_frame(line))
        return false;
    if (is_number(line))
        return true;
    return s->has_frames && !is_indented_frame(line) && !str_starts(line, "\t");
}

// Only the first line may be unindented among indented frames: printa() can put a key there.
static bool is_torn(const struct state *s) {
    for (size_t i = 1; s->has_frames && i < stack_lines_count(&s->lines); i++)
        if (!is_blank(str_at(stack_lines_at(&s->lines, i), 0)))
            return true;
    return false;
}

// Keys at the root, then the frames.
static bool build_stack(struct state *s) {
    s->stack.len = 0;
    for (size_t i = 0; i < stack_lines_count(&s->lines); i++) {
        struct str line = stack_lines_at(&s->lines, i);
        if (is_key_line(s, line) && !push_keys(s, line))
            return false;
    }
    for (size_t i = stack_lines_count(&s->lines); i--;) {
        struct str line = stack_lines_at(&s->lines, i);
        if (!is_key_line(s, line) && !push_frames(s, str_trim(line)))
            return false;
    }
    return true;
}

static void forget_lines(struct state *s) {
    stack_lines_clear(&s->lines);
    s->has_frames = false;
}

static bool drop_lines(struct state *s, const char *fault) {
    forget_lines(s);
    return damage_note(&s->damage, s->lines.first, fault);
}

static bool finish_stack(struct state *s, struct str count) {
    struct event event = {.has = HAS_WEIGHT};
    if (weight_parse(str_trim(count), &event.weight) != NUMBER_OK)
        return drop_lines(s, "the count is beyond " WEIGHT_LIMIT_TEXT);
    if (is_torn(s))
        return drop_lines(s, "other output is mixed into this stack");
    if (!build_stack(s))
        return false;
    forget_lines(s);
    s->damage.good++;
    event.stack = stack_of(&s->stack);
    uint32_t metric = collector_metric(s->collector, &(struct metric_spec){0});
    return collector_add(s->collector, metric, &event);
}

// A number with no frames before it is kept until the next line shows whether it is a key, such
// as a pid, or the count of an empty stack.
static bool holds_number(const struct state *s) {
    return stack_lines_count(&s->lines) == 1 && is_number(stack_lines_at(&s->lines, 0));
}

static bool finish_empty_stack(struct state *s) {
    struct str count = stack_lines_at(&s->lines, 0);
    forget_lines(s); // the text stays in place
    return finish_stack(s, count);
}

// Ends whatever came before, at a probe's line or the end of the input.
static bool end_aggregation(struct state *s) {
    if (holds_number(s))
        return finish_empty_stack(s);
    if (!stack_lines_count(&s->lines))
        return true;
    return drop_lines(s, "these frames have no count after them");
}

// A blank line may part a kernel stack from a user stack, so it ends only what has no frames.
static bool accept_blank(struct state *s) {
    if (holds_number(s))
        return finish_empty_stack(s);
    if (s->has_frames || !stack_lines_count(&s->lines))
        return true;
    struct str first = stack_lines_at(&s->lines, 0);
    bool is_padded_key = indent_of(first) && str_ends(first, " ");
    if (is_padded_key)
        return true;
    if (!s->damage.good && s->in->line <= HEADER_LINES)
        forget_lines(s); // a banner
    else if (s->is_dtrace)
        return drop_lines(s, "the line is not part of a stack");
    return true;
}

static bool accept_number(struct state *s, struct str line) {
    if (!tracer_check_weight_is_whole(s->in))
        return false;
    if (!stack_lines_count(&s->lines) && indent_of(line))
        return stack_lines_add(&s->lines, s->in, line);
    return finish_stack(s, line);
}

static bool accept_frame_or_keys(struct state *s, struct str line) {
    bool is_frame = is_indented_frame(line);
    if (!is_frame && holds_number(s) && !finish_empty_stack(s))
        return false;
    s->has_frames |= is_frame;
    s->is_dtrace |= is_frame;

    // Keys that follow the frames share their line with the count.
    if (is_frame || !s->has_frames || !indent_of(line))
        return stack_lines_add(&s->lines, s->in, line);
    struct str keys = line;
    struct str count = str_word_back(&keys);
    if (!is_number(count))
        return stack_lines_add(&s->lines, s->in, line);
    return tracer_check_weight_is_whole(s->in) && stack_lines_add(&s->lines, s->in, keys) &&
           finish_stack(s, count);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct input *in = s->in;
    str_eat(&line, "^C");
    struct str text = str_trim(line);
    if (!text.len)
        return accept_blank(s);
    if (str_starts(text, "dtrace: ") && str_has(text, " drop"))
        return diag_loss(in->diag, "%s:%" PRIu64 ": DTrace dropped samples; raise its aggsize",
                         in->name, in->line);
    if (is_histogram_heading(text))
        return diag_fail(in->diag,
                         "%s:%" PRIu64 ": this is a histogram, which gives a stack no single "
                         "weight; use count() or sum() in place of quantize()",
                         in->name, in->line);
    bool is_probe = is_probe_line(text) || (s->probe_follows && str_has(text, ":"));
    s->probe_follows = is_heading(text);
    if (is_probe && s->is_dtrace)
        return end_aggregation(s);
    if (is_probe || s->probe_follows || str_starts(text, "dtrace: ") || line_is_comment(text))
        return true;
    if (is_number(text))
        return accept_number(s, line);
    return accept_frame_or_keys(s, line);
}

static bool read_aggregations(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    bool ok = read_each_line(in, collector, accept_line, &s) && end_aggregation(&s) &&
              damage_report(&s.damage, "print an aggregation such as @[stack()] = count()");
    if (!s.damage.good)
        collector_explain_empty(collector,
                                "DTrace printed no aggregation; check that its probe fires, and "
                                "that it has an action such as @[stack()] = count()");
    stack_lines_free(&s.lines);
    vec_free(&s.stack);
    buf_free(&s.name);
    return ok;
}

const struct reader dtrace_reader = {.read = read_aggregations, .sniff = sniff};
