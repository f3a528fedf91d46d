// bpftrace's printed maps: @name[KEY, ...]: VALUE, where a key may be a stack of indented lines.
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/tracer.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 200 };

// One stack among an entry's keys, as a range of `frames`, leaf first.
struct key_stack {
    size_t start;
    size_t end;
    bool in_kernel;
};

// The entry whose keys are arriving.
struct entry {
    bool open;
    uint64_t line;
    bool has_stack_key;
    bool in_stack;
    bool has_indented, has_unindented; // frames; old versions indent none, and new ones all
    bool torn;                         // other output has run into it
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    bool seen_map;

    struct entry entry;
    struct buf map;
    struct stack_lines labels; // the keys that are not stacks
    struct stack_lines frames;
    VEC(struct key_stack) stacks;
    id_vec whole;
    struct buf name;
};

// The parts of a frame's line. Any but the symbol may be empty.
struct frame_line {
    struct str address;
    struct str symbol;
    struct str location;
    bool inlined;
};

static bool take_map_name(struct str *line, struct str *name) {
    struct str rest = *line;
    if (!str_eat(&rest, "@"))
        return false;
    *name = str_upto(*line, 1 + str_take(&rest, is_word).len);
    *line = rest;
    return str_starts(rest, "[") || str_starts(rest, ":");
}

// Tells whether a line starts an entry of a map that has keys.
static bool starts_entry(struct str line) {
    struct str name;
    line = str_trim(line);
    str_eat(&line, "^C");
    if (!take_map_name(&line, &name))
        return false;
    bool stack_follows = str_is(line, "[") || is_one_of(str_last(line), ",(");
    return stack_follows || str_has(line, "]:");
}

static enum verdict sniff(struct str head) {
    struct str line;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++)
        if (starts_entry(line))
            return VERDICT_SURE;
    return VERDICT_NO;
}

// Removes and returns the "FILE:LINE" of a trailing "@FILE:LINE". Symbols and paths may hold an @
// too, so the right one is the first that follows a whole frame or starts a full path.
static struct str take_location(struct str *text, bool inlined) {
    struct str rest = *text;
    if (!str_take_back(&rest, is_digit).len || !str_ends(rest, ":"))
        return STR("");
    for (size_t at = 0; at < rest.len; at++) {
        if (rest.ptr[at] != '@')
            continue;
        struct str before = str_upto(*text, at);
        struct str after = str_from(*text, at + 1);
        bool ends_frame = symbol_without_offset(before).len < at || str_ends(before, ")");
        if (inlined || ends_frame || str_starts(after, "/")) {
            *text = before;
            return after;
        }
    }
    return STR("");
}

// "symbol+12" or "[inlined] symbol"; in perf mode, "7f3a symbol+12 (/path)" or "7f3a symbol
// (inlined)". Any of them may end in a location.
static struct frame_line parse_frame(struct str text) {
    struct frame_line frame = {0};
    struct str rest = text;
    struct str first = str_word(&rest);
    if (str_all(first, is_hex) && rest.len) {
        frame.address = first;
        text = str_trim(rest);
    }
    frame.inlined = str_eat(&text, "[inlined] ");
    frame.location = take_location(&text, frame.inlined);
    frame.inlined |= str_chop(&text, " (inlined)");
    text = str_upto(text, str_find_last(text, " (/"));
    if (frame.address.len && str_ends(text, "])"))
        text = str_upto(text, str_find_last(text, " (["));
    frame.symbol = symbol_without_offset(text);
    return frame;
}

static bool add_frame(struct state *s, struct str text) {
    size_t index = stack_lines_count(&s->frames);
    if (!s->entry.in_stack && !vec_push(&s->stacks, (struct key_stack){.start = index}))
        return false;
    s->entry.in_stack = true;
    s->entry.has_stack_key = true;
    vec_last(&s->stacks).end = index + 1;
    return stack_lines_add(&s->frames, s->in, text);
}

// Removes and returns the first key. A struct is one key, whatever its commas.
static struct str take_label(struct str *text) {
    size_t end = 0;
    if (str_starts(*text, "{ ."))
        end = str_find(*text, " }");
    end += str_find(str_from(*text, end), ", ");
    struct str label = str_trim(str_upto(*text, end));
    str_chop(&label, ",");
    *text = str_from(*text, end + 2);
    return label;
}

static bool add_labels(struct state *s, struct str text) {
    s->entry.in_stack = false;
    do {
        struct str label = take_label(&text);
        if (!label.len)
            s->entry.has_stack_key = true; // an empty stack prints as nothing
        else if (!stack_lines_add(&s->labels, s->in, label))
            return false;
    } while (text.len);
    return true;
}

// Drops the parentheses that pair with another key's. Those of a name such as (sd-pam) stay.
static struct str without_tuple_marks(struct str label) {
    size_t opened = str_count(label, '(');
    size_t closed = str_count(label, ')');
    while (opened > closed && str_eat(&label, "("))
        opened--;
    while (closed > opened && str_chop(&label, ")"))
        closed--;
    return label;
}

static bool append_labels(struct state *s) {
    struct str all = buf_str(&s->labels.text);
    bool is_balanced = str_count(all, '(') == str_count(all, ')');
    for (size_t i = 0; i < stack_lines_count(&s->labels); i++) {
        struct str label = stack_lines_at(&s->labels, i);
        if (is_balanced)
            label = without_tuple_marks(label);
        struct frame frame = {.function = label, .flags = FRAME_IS_LABEL};
        if (label.len && !collector_push(s->collector, &s->whole, &frame))
            return false;
    }
    return true;
}

static bool append_stack(struct state *s, const struct key_stack *stack) {
    for (size_t i = stack->end; i-- > stack->start;) {
        struct frame_line line = parse_frame(stack_lines_at(&s->frames, i));
        s->name.len = 0;
        symbol_tidy(&s->name, line.symbol);
        struct frame frame = {.function = buf_str(&s->name), .file = line.location};
        str_chop_line_number(&frame.file, &frame.line);
        if (line.inlined)
            frame.flags |= FRAME_IS_INLINED;
        if (stack->in_kernel)
            frame.flags |= FRAME_IN_KERNEL;
        if (s->name.failed || !collector_push(s->collector, &s->whole, &frame))
            return false;
    }
    return true;
}

static bool is_in_kernel(const struct state *s, const struct key_stack *stack) {
    struct frame_line root = parse_frame(stack_lines_at(&s->frames, stack->end - 1));
    return tracer_is_kernel_address(root.address) || tracer_is_kernel_root(root.symbol);
}

// Labels at the root, then user stacks, then kernel stacks, whichever way the keys were ordered.
static bool join_keys(struct state *s) {
    s->whole.len = 0;
    if (!append_labels(s))
        return false;
    for (size_t i = 0; i < s->stacks.len; i++)
        s->stacks.at[i].in_kernel = is_in_kernel(s, &s->stacks.at[i]);
    for (int kernel = 0; kernel < 2; kernel++)
        for (size_t i = s->stacks.len; i--;)
            if (s->stacks.at[i].in_kernel == kernel && !append_stack(s, &s->stacks.at[i]))
                return false;
    return true;
}

// The total of stats(), which is "count 4, average 2, total 8" or "{ .count = 4, ... }". Any other
// value comes back as it is.
static struct str total_of(struct str value) {
    struct str rest = value;
    if (str_starts(rest, "{ .count = "))
        str_chop(&rest, " }");
    else if (!str_starts(rest, "count "))
        return value;
    struct str total = str_word_back(&rest);
    if (str_ends(rest, " total ") || str_ends(rest, " .total = "))
        return total;
    return value;
}

static bool finish_entry(struct state *s, struct str value) {
    struct collector *c = s->collector;
    struct event event = {.name = buf_str(&s->map), .has = HAS_WEIGHT};
    s->entry.open = false;
    if (s->entry.torn || (s->entry.has_indented && s->entry.has_unindented))
        return damage_note(&s->damage, s->entry.line, "other output is mixed into this stack");
    if (weight_parse(total_of(value), &event.weight) != NUMBER_OK)
        return damage_note(&s->damage, s->entry.line,
                           "the map's value is not a number; use count() or sum()");
    if (!tracer_check_weight_is_whole(s->in))
        return false;
    s->damage.good++;
    struct metric_spec spec = {.name = event.name};
    if (!s->entry.has_stack_key) {
        // A script's bookkeeping, such as @start[tid], must not become the default.
        spec.role = METRIC_ON_REQUEST;
        collector_explain_empty(c, "no map has ustack or kstack among its keys; to draw one all "
                                   "the same, name it with --metric");
    }
    uint32_t metric = collector_metric(c, &spec);
    if (metric == NO_ID || s->map.failed || !join_keys(s))
        return false;
    event.stack = stack_of(&s->whole);
    return collector_add(c, metric, &event);
}

// The part of an entry that is not a frame: labels, and perhaps the closing "]: VALUE".
static bool accept_keys(struct state *s, struct str text) {
    size_t close = str_find_last(text, "]:");
    if (!add_labels(s, str_upto(text, close)))
        return false;
    if (close == text.len)
        return true;
    return finish_entry(s, str_trim(str_from(text, close + 2)));
}

static bool drop_open_entry(struct state *s) {
    if (!s->entry.open)
        return true;
    return damage_note(&s->damage, s->entry.line, "the map's entry is cut short");
}

static bool start_entry(struct state *s, struct str name, struct str rest) {
    if (!drop_open_entry(s))
        return false;
    buf_set(&s->map, name);
    s->seen_map = true;
    s->entry = (struct entry){.open = true, .line = s->in->line};
    stack_lines_clear(&s->labels);
    stack_lines_clear(&s->frames);
    s->stacks.len = 0;
    if (str_eat(&rest, "["))
        return accept_keys(s, rest);
    return finish_entry(s, str_trim(str_from(rest, 1)));
}

// Removes a trailing "Lost 12 events", which can come at any moment.
static bool chop_loss(struct str *text) {
    struct str rest = *text;
    if (!str_chop(&rest, " events") || !str_take_back(&rest, is_digit).len)
        return false;
    if (!str_chop(&rest, "Lost "))
        return false;
    *text = rest;
    return true;
}

static bool is_message(struct str text) {
    return str_has(text, "WARNING: ") || str_has(text, "ERROR: ");
}

static bool continue_entry(struct state *s, struct str text, bool indented) {
    if (is_one_of(text.ptr[0], ",])"))
        return accept_keys(s, text);
    if (!indented && is_message(text))
        return damage_note(&s->damage, s->in->line, "a message interrupts the stack");
    s->entry.torn |= str_starts(text, "~~"); // underlines the source that a message quotes
    s->entry.has_indented |= indented;
    s->entry.has_unindented |= !indented;
    return add_frame(s, text);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    str_eat(&line, "^C");
    struct str text = str_trim(line);
    struct str name;
    if (chop_loss(&text)) {
        if (!diag_loss(s->in->diag,
                       "%s:%" PRIu64 ": bpftrace lost events; raise BPFTRACE_PERF_RB_PAGES",
                       s->in->name, s->in->line))
            return false;
        if (is_message(text))
            return true;
        s->entry.torn |= text.len > 0;
    }
    if (!text.len)
        return true;
    struct str rest = text;
    if (take_map_name(&rest, &name))
        return start_entry(s, name, rest);
    if (s->entry.open)
        return continue_entry(s, text, is_blank(line.ptr[0]));
    if (!s->seen_map)
        return true; // banners come first
    return damage_note(&s->damage, s->in->line, "the line is not part of a map");
}

static bool read_maps(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    bool ok = read_each_line(in, collector, accept_line, &s) && drop_open_entry(&s) &&
              damage_report(&s.damage, "print maps such as @[ustack] = count(), as text");
    buf_free(&s.map);
    buf_free(&s.name);
    stack_lines_free(&s.labels);
    stack_lines_free(&s.frames);
    vec_free(&s.stacks);
    vec_free(&s.whole);
    return ok;
}

const struct reader bpftrace_reader = {.read = read_maps, .sniff = sniff};
