// DTrace and SystemTap aggregations: frames, leaf first, then a line that is only a count.
#include "read/reader.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 2000, HEADER_LINES = 4 };

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    id_vec frames;
    uint64_t first_line; // of the frames
    bool probe_follows;  // the line under DTrace's column headings
    struct buf name;
};

// A count that follows a frame. perf prints bare addresses too, but never unindented text among
// them.
static bool sniff(struct str head) {
    struct str line, previous = {0};
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++, previous = line) {
        struct str frame = str_trim(previous), rest = frame;
        if (line_is_folded(line) && str_has(line, ";"))
            return false;
        if (!str_all(str_trim(line), is_digit) || !frame.len)
            continue;
        if (str_has(frame, "`") || (str_starts(frame, "0x") && !line_is_folded(frame)))
            return true;
        if (is_blank(str_at(previous, 0)) && !str_all(str_word(&rest), is_hex) &&
            !line_is_folded(frame))
            return true;
    }
    return false;
}

// SystemTap's "0xffffffff8103ce3b : symbol+0xb/0x10 [kernel]"
static struct str without_systemtap_address(struct str text) {
    struct str rest = text;
    if (!str_starts(str_word(&rest), "0x") || !str_eat(&rest, " : "))
        return text;
    return str_upto(rest, MIN(str_find(rest, "+0x"), str_find(rest, " [")));
}

static bool add_frame(struct state *s, struct str text) {
    if (!s->frames.len)
        s->first_line = s->in->line;
    text = symbol_without_offset(without_systemtap_address(text));
    size_t module = str_has(text, "`") ? str_index(text, '`') + 1 : 0, start = s->frames.len;
    for (bool inlined = false; text.len; inlined = true, module = 0) {
        size_t arrow = module ? text.len : str_find(text, "->"); // jstack's inlining
        struct str part = str_upto(text, str_has(text, "operator->") ? text.len : arrow);
        text = str_from(text, part.len + 2);
        buf_set(&s->name, str_upto(part, module));
        symbol_tidy(&s->name, symbol_tidy_java(str_from(part, module)));
        if (inlined)
            buf_text(&s->name, "_[i]");
        if (s->name.failed ||
            !name_push(&s->collector->profile->names, &s->frames, buf_str(&s->name)))
            return false;
    }
    if (s->frames.len > start)
        ids_reverse(s->frames.at + start, s->frames.len - start);
    return true;
}

static bool finish_stack(struct state *s, weight_t count) {
    ids_reverse(s->frames.at, s->frames.len);
    struct event event = {.stack = stack_of(&s->frames), .has = HAS_WEIGHT, .weight = count};
    s->frames.len = 0;
    s->damage.good++;
    return collector_add(s->collector, collector_metric(s->collector, STR(""), STR("")), &event);
}

static bool accept_line(struct state *s, struct str line) {
    line = str_trim(line);
    str_eat(&line, "^C");
    weight_t count;
    if (!line.len) {
        if (!s->damage.good && s->in->line <= HEADER_LINES)
            s->frames.len = 0; // a banner
        return true;
    }
    if (str_starts(line, "dtrace: ") && str_has(line, " drop"))
        return diag_loss(s->in->diag, "%s:%" PRIu64 ": DTrace dropped samples; raise its aggsize",
                         s->in->name, s->in->line);
    bool is_heading = str_starts(line, "CPU") && str_ends(line, "FUNCTION:NAME");
    bool skip = is_heading || str_starts(line, "dtrace: ") || line_is_comment(line) ||
                (s->probe_follows && str_has(line, ":"));
    s->probe_follows = is_heading;
    if (skip)
        return true;
    return str_all(line, is_digit) && weight_parse(line, &count) == NUMBER_OK
               ? finish_stack(s, count)
               : add_frame(s, line);
}

static bool read_aggregations(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    bool ok = true;
    for (struct str line; ok && input_line(in, &line);)
        ok = accept_line(&s, line);
    ok = ok && !in->failed &&
         (!s.frames.len ||
          damage_note(&s.damage, s.first_line, "these frames have no count after them")) &&
         damage_report(&s.damage, "print an aggregation such as @[stack()] = count()");
    vec_free(&s.frames);
    buf_free(&s.name);
    return ok;
}

const struct reader dtrace_reader = {"dtrace", sniff, read_aggregations};
