// bpftrace's printed maps: @name[KEY, ...]: VALUE, where a key may be a stack of indented lines.
#include "collect/native.h"
#include "read/reader.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 200 };

// One stack among an entry's keys, as a range of `frames`, leaf first.
struct key_stack {
    size_t start, end;
    bool in_kernel;
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    bool seen_map;

    bool open; // an entry's keys are arriving
    uint64_t entry_line;
    struct buf map;
    bool has_stack_key, in_stack;
    id_vec labels; // the keys that are not stacks
    id_vec frames;
    VEC(struct key_stack) stacks;
    id_vec whole;
    struct buf name;
};

static bool take_map_name(struct str *line, struct str *name) {
    struct str rest = *line;
    if (!str_eat(&rest, "@"))
        return false;
    *name = str_upto(*line, 1 + str_take(&rest, is_word).len);
    *line = rest;
    return str_starts(rest, "[") || str_starts(rest, ":");
}

static bool sniff(struct str head) {
    struct str line, name;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++) {
        line = str_trim(line);
        if (take_map_name(&line, &name) &&
            (str_is(line, "[") || str_ends(line, ",") || str_has(line, "]:")))
            return true;
    }
    return false;
}

static bool is_kernel_root(struct str symbol) {
    static const char *const roots[] = {
        "0xffff", "entry_",          "asm_",           "ret_from_",  "el0",
        "el1",    "secondary_start", "common_startup", "do_syscall", "kthread"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(symbol, roots[i]))
            return true;
    return false;
}

// "symbol+12", or in perf mode "7f3a symbol+12 (/path)".
static bool add_frame(struct state *s, struct str text) {
    struct str rest = text;
    if (str_all(str_word(&rest), is_hex) && rest.len)
        text = str_trim(rest);
    text = symbol_without_offset(str_upto(text, str_find_last(text, " (/")));
    if (!s->in_stack && !vec_push(&s->stacks, (struct key_stack){.start = s->frames.len}))
        return false;
    s->in_stack = s->has_stack_key = true;
    s->name.len = 0;
    symbol_tidy(&s->name, text);
    if (s->name.failed || !name_push(&s->collector->profile->names, &s->frames, buf_str(&s->name)))
        return false;
    vec_last(&s->stacks).end = s->frames.len;
    vec_last(&s->stacks).in_kernel = is_kernel_root(text);
    return true;
}

static bool add_labels(struct state *s, struct str text) {
    s->in_stack = false;
    do {
        size_t comma = str_find(text, ", ");
        struct str label = str_trim(str_upto(text, comma));
        str_chop(&label, ",");
        text = str_from(text, comma + 2);
        s->has_stack_key |= !label.len; // an empty stack prints as nothing
        if (label.len && !s->collector->options->naming.no_comm &&
            !name_push(&s->collector->profile->names, &s->labels, label))
            return false;
    } while (text.len);
    return true;
}

static bool append_stack(struct state *s, const struct key_stack *stack) {
    const struct naming *naming = &s->collector->options->naming;
    struct intern *names = &s->collector->profile->names;
    for (size_t i = stack->end; i-- > stack->start;) {
        buf_set(&s->name, intern_key(names, s->frames.at[i]));
        if (stack->in_kernel && naming->kernel)
            buf_text(&s->name, "_[k]");
        if (s->name.failed || !name_push(names, &s->whole, buf_str(&s->name)))
            return false;
    }
    return true;
}

// Labels at the root, then user stacks, then kernel stacks, whichever way the keys were ordered.
static bool join_keys(struct state *s) {
    s->whole.len = 0;
    if (!ids_append(&s->whole, s->labels.at, s->labels.len))
        return false;
    for (int kernel = 0; kernel < 2; kernel++)
        for (size_t i = s->stacks.len; i--;)
            if (s->stacks.at[i].in_kernel == kernel && !append_stack(s, &s->stacks.at[i]))
                return false;
    return true;
}

static bool finish_entry(struct state *s, struct str value) {
    struct collector *c = s->collector;
    struct event event = {.name = buf_str(&s->map), .has = HAS_WEIGHT};
    s->open = false;
    if (str_starts(value, "count "))
        value = str_word_back(&value); // stats(): its total
    if (weight_parse(value, &event.weight) != NUMBER_OK)
        return damage_note(&s->damage, s->entry_line,
                           "the map's value is not a number; use count() or sum()");
    s->damage.good++;
    uint32_t metric = collector_metric(c, event.name, STR(""));
    if (metric == NO_ID || s->map.failed || !join_keys(s))
        return false;
    if (!s->has_stack_key && !c->options->metric) {
        // A script's bookkeeping, such as @start[tid], must not become the default.
        collector_tally(c, metric, event.weight);
        c->why_empty = "no map has ustack or kstack among its keys; to draw one all the same, name "
                       "it with --metric";
        return true;
    }
    event.stack = stack_of(&s->whole);
    return collector_add(c, metric, &event);
}

// The part of an entry that is not a frame: labels, and perhaps the closing "]: VALUE".
static bool accept_keys(struct state *s, struct str text) {
    size_t close = str_find_last(text, "]:");
    return add_labels(s, str_upto(text, close)) &&
           (close == text.len || finish_entry(s, str_trim(str_from(text, close + 2))));
}

static bool drop_open_entry(struct state *s) {
    return !s->open || damage_note(&s->damage, s->entry_line, "the map's entry is cut short");
}

static bool start_entry(struct state *s, struct str name, struct str rest) {
    if (!drop_open_entry(s))
        return false;
    buf_set(&s->map, name);
    s->open = s->seen_map = true;
    s->entry_line = s->in->line;
    s->has_stack_key = s->in_stack = false;
    s->labels.len = s->frames.len = s->stacks.len = 0;
    return rest.ptr[0] == '[' ? accept_keys(s, str_from(rest, 1))
                              : finish_entry(s, str_trim(str_from(rest, 1)));
}

static bool accept_line(struct state *s, struct str line) {
    struct str text = str_trim(line), name;
    str_eat(&text, "^C");
    struct str rest = text;
    if (!text.len)
        return true;
    if (take_map_name(&rest, &name))
        return start_entry(s, name, rest);
    if (s->open)
        return is_one_of(text.ptr[0], ",]") ? accept_keys(s, text) : add_frame(s, text);
    if (str_starts(text, "Lost ") && str_ends(text, " events"))
        return diag_loss(s->in->diag,
                         "%s:%" PRIu64 ": bpftrace lost events; raise BPFTRACE_PERF_RB_PAGES",
                         s->in->name, s->in->line);
    return !s->seen_map || damage_note(&s->damage, s->in->line,
                                       "the line is not part of a map"); // banners come first
}

static bool read_maps(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    bool ok = true;
    for (struct str line; ok && input_line(in, &line);)
        ok = accept_line(&s, line) && collector_pause_if_idle(collector, in);
    ok = ok && !in->failed && drop_open_entry(&s) &&
         damage_report(&s.damage, "print maps such as @[ustack] = count(), as text");
    buf_free(&s.map);
    buf_free(&s.name);
    vec_free(&s.labels);
    vec_free(&s.frames);
    vec_free(&s.stacks);
    vec_free(&s.whole);
    return ok;
}

const struct reader bpftrace_reader = {"bpftrace", sniff, read_maps};
