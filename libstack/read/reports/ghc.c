// GHC's time and allocation report. After the totals and a flat table comes a tree of cost centres:
//
//   LABEL MODULE [SRC] NUMBER ENTRIES %TIME %ALLOC %TIME %ALLOC [TICKS BYTES]
//
// The first two percentages are the row's own. Only +RTS -P writes the last two columns.
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/reports/outline.h"

enum { TICKS, BYTES, METRICS };
enum { PERCENT = 100 };
// A percentage has one decimal place, so it is off by up to one part in so many of the total.
enum { ROUNDING_PARTS = 2000 };

struct state {
    struct outline tree;
    bool is_in_tree;
    bool has_counts;          // the rows end in ticks and bytes
    size_t module_column;     // in characters
    bool has_total[METRICS];  // for the current report
    uint64_t totals[METRICS]; // as its head states them
    struct buf name;
};

static bool take_count(struct str *line, uint64_t *count) {
    return str_to_u64(str_word_back(line), count);
}

// Removes a percentage, and gives the nearest whole number to that share of the total.
static bool take_share(struct str *line, uint64_t total, uint64_t *share) {
    weight_t percent;
    if (weight_parse(str_word_back(line), &percent) != NUMBER_OK)
        return false;
    const weight_t whole = PERCENT * WEIGHT_ONE;
    if (percent < 0 || percent > whole)
        return false;
    *share = (uint64_t)((percent * total + whole / 2) / whole);
    return true;
}

static bool skip_percentages(struct str *line) {
    struct str allocation = str_word_back(line);
    struct str time = str_word_back(line);
    return str_has(allocation, ".") && str_has(time, ".");
}

static bool take_numbers(const struct state *s, struct str *line, uint64_t *own) {
    if (s->has_counts) {
        if (!take_count(line, &own[BYTES]) || !take_count(line, &own[TICKS]))
            return false;
        if (!skip_percentages(line))
            return false;
    }
    if (!skip_percentages(line))
        return false;
    if (!s->has_counts) {
        if (!take_share(line, s->totals[BYTES], &own[BYTES]))
            return false;
        if (!take_share(line, s->totals[TICKS], &own[TICKS]))
            return false;
    }
    uint64_t entries;
    uint64_t number;
    return take_count(line, &entries) && take_count(line, &number);
}

static bool continues_character(char c) {
    enum { TOP_BITS = 0xc0, CONTINUATION = 0x80 };
    return (c & TOP_BITS) == CONTINUATION;
}

// A label may hold blanks, so it ends at the module's column, unless it is too long for that.
static struct str take_label(const struct state *s, struct str *line) {
    struct str rest = *line;
    for (size_t column = 0; column < s->module_column && rest.len; column++) {
        rest = str_from(rest, 1);
        str_take(&rest, continues_character);
    }
    struct str label = str_upto(*line, line->len - rest.len);
    bool is_aligned = str_last(label) == ' ' && rest.len && !is_blank(rest.ptr[0]);
    if (!is_aligned)
        return str_word(line);
    *line = rest;
    return str_trim(label);
}

// "FILE:6:1-11" or "FILE:(6,1)-(8,20)". Anything else, such as "<built-in>", is no place.
static void set_place(struct frame *frame, struct str source) {
    size_t end = str_find_last(source, ":");
    if (str_at(source, end + 1) != '(')
        end = str_find_last(str_upto(source, end), ":");
    struct str span = str_from(source, end + 1);
    str_eat(&span, "(");
    if (str_to_u64(str_take(&span, is_digit), &frame->line))
        frame->file = str_upto(source, end);
}

static bool add_row(struct state *s, struct str line) {
    struct outline *tree = &s->tree;
    struct str unindented = line;
    size_t level = str_take(&unindented, is_blank).len;
    uint64_t own[METRICS];
    if (!take_numbers(s, &line, own))
        return outline_skip(tree, level,
                            "the row lacks some of the numbers that the heading names");
    struct str label = take_label(s, &line);
    struct str module = str_word(&line);
    if (!label.len || !module.len)
        return outline_skip(tree, level, "the row lacks its cost centre or its module");
    const weight_t values[METRICS] = {own[TICKS] * WEIGHT_ONE, own[BYTES] * WEIGHT_ONE};
    enum row_result result = outline_open(tree, level, values);
    if (result != ROW_OPENED)
        return result == ROW_SKIPPED;

    buf_set(&s->name, module);
    buf_char(&s->name, '.');
    buf_add(&s->name, label);
    struct frame frame = {.function = buf_str(&s->name)};
    if (collector_needs_lines(tree->collector))
        set_place(&frame, str_trim(line));
    return !s->name.failed && collector_push(tree->collector, &tree->frames, &frame);
}

static bool start_tree(struct state *s, struct str heading) {
    struct input *in = s->tree.in;
    if (!s->has_total[TICKS] || !s->has_total[BYTES])
        return diag_fail(in->diag,
                         "%s:%" PRIu64 ": `total time` and `total alloc` must come before the "
                         "tree; give the whole .prof file",
                         in->name, in->line);
    s->is_in_tree = true;
    s->has_counts = str_has(heading, " ticks");
    s->module_column = str_find(heading, "MODULE");
    if (!s->has_counts)
        diag_warn(in->diag,
                  "%s: the weights are worked out from rounded percentages; for exact ones, run "
                  "the program with +RTS -P",
                  in->name);
    struct metric_spec ticks = {.name = STR("ticks"), .unit = STR("ticks"), .period = WEIGHT_ONE};
    struct metric_spec bytes = {.name = STR("bytes"), .unit = STR("bytes")};
    outline_restart(&s->tree);
    return outline_add_metric(&s->tree, &ticks) && outline_add_metric(&s->tree, &bytes);
}

static bool end_tree(struct state *s) {
    if (!s->is_in_tree)
        return true;
    s->is_in_tree = false;
    if (!outline_close(&s->tree))
        return false;
    for (size_t i = 0; i < METRICS; i++) {
        s->has_total[i] = false;
        weight_t total = s->totals[i] * WEIGHT_ONE;
        weight_t slack = 0;
        if (!s->has_counts)
            slack = (total / ROUNDING_PARTS + WEIGHT_ONE / 2) * s->tree.rows;
        if (!outline_check_sum(&s->tree, i, total, slack))
            return false;
    }
    return true;
}

// The text starts with a number, which may have commas.
static void set_total(struct state *s, size_t metric, struct str text) {
    struct str number = str_word(&text);
    s->name.len = 0;
    while (number.len)
        buf_add(&s->name, str_split(&number, ','));
    s->has_total[metric] = str_to_u64(buf_str(&s->name), &s->totals[metric]);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct str text = str_trim(line);
    if (str_last(text) == ')' && str_has(text, "Time and Allocation Profiling Report"))
        return end_tree(s);
    if (s->is_in_tree)
        return !text.len || add_row(s, line);
    if (str_starts(text, "total time"))
        set_total(s, TICKS, str_from(text, str_index(text, '(') + 1));
    else if (str_starts(text, "total alloc"))
        set_total(s, BYTES, str_from(text, str_index(text, '=') + 1));
    else if (str_starts(text, "COST CENTRE") && str_has(text, " entries"))
        return start_tree(s, line);
    return true;
}

static bool finish(struct state *s) {
    struct input *in = s->tree.in;
    if (!s->is_in_tree)
        return diag_fail(in->diag,
                         "%s:%" PRIu64 ": the report ends before its tree of cost centres; let "
                         "the program finish, and give the whole .prof file",
                         in->name, in->line);
    return end_tree(s) && damage_report(&s->tree.damage, "give the .prof file as GHC wrote it");
}

static bool read_ghc(struct input *in, struct collector *collector) {
    struct state s = {0};
    outline_init(&s.tree, in, collector);
    collector_note_merged(collector, "GHC");
    collector_explain_empty(collector, "nothing counts under this metric; --list shows the others");
    bool ok = read_each_line(in, collector, accept_line, &s) && finish(&s);
    outline_free(&s.tree);
    buf_free(&s.name);
    return ok;
}

const struct reader ghc_reader = {.read = read_ghc};
