// The report of macOS's `sample`. Its call graph has a tree for each thread, and each row's count
// includes its callees:
//
//     9 Thread_501: worker
//     + 9 start  (in dyld) + 52  [0x1a04]
//     +   7 knead  (in bakery) + 12,40  [0x10f0c,0x10f28]  dough.c:31
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/reports/outline.h"

enum { COLUMNS_PER_LEVEL = 2 };

struct state {
    struct outline tree;
    bool is_in_graph;
    bool has_graph;
    struct buf process; // its name
    struct buf pid;
    struct buf thread; // its name, or the process's
};

static bool is_margin(char c) {
    return is_one_of(c, " +!:|");
}

// Removes "  file.c:12" from after the addresses.
static void take_place(struct str *text, struct native_frame *frame) {
    if (!is_digit(str_last(*text)))
        return;
    size_t bracket = str_find_last(*text, "]  ");
    struct str place = str_from(*text, bracket + strlen("]  "));
    if (!str_chop_line_number(&place, &frame->line))
        return;
    frame->file = place;
    *text = str_upto(*text, bracket + 1);
}

static bool is_in_address_list(char c) {
    return is_hex(c) || is_one_of(c, "x,.");
}

// Removes "  [0x10,0x20,...]", and returns the first address.
static struct str take_addresses(struct str *text) {
    struct str rest = *text;
    if (!str_chop(&rest, "]"))
        return STR("");
    struct str list = str_take_back(&rest, is_in_address_list);
    if (!str_chop(&rest, " [") || !str_eat(&list, "0x"))
        return STR("");
    *text = str_trim_end(rest);
    return str_split(&list, ',');
}

// Returns the index of "  (in ", or the length. On short lines this beats memmem.
static size_t find_object(struct str text) {
    for (size_t at = strlen("  "); at < text.len; at++) {
        at += str_index(str_from(text, at), '(');
        size_t start = at - strlen("  ");
        if (str_starts(str_from(text, start), "  (in "))
            return start;
    }
    return text.len;
}

static bool push_function(struct state *s, struct str text) {
    struct native_frame frame = {0};
    take_place(&text, &frame);
    struct str address = take_addresses(&text);
    size_t end = find_object(text);
    struct str object = str_from(text, end + strlen("  (in "));
    frame.object = str_upto(object, str_find_last(object, ")"));
    frame.symbol = str_upto(text, end);
    // LLVM's mark on a private symbol would hide a Rust hash from the tidier.
    if (str_last(frame.symbol) == ')')
        frame.symbol = str_upto(frame.symbol, str_find(frame.symbol, " (.llvm."));
    if (str_is(frame.symbol, "???")) {
        frame.symbol = STR(UNKNOWN_NAME);
        frame.address = address;
    }
    return outline_push(&s->tree, &frame);
}

// "501", "501: name" or "501   DispatchQueue_1: queue  (serial)". A queue stands in for a name.
static bool push_thread(struct state *s, struct str text) {
    struct outline *tree = &s->tree;
    struct owner_frame thread = {.id = str_take(&text, is_digit)};
    text = str_from(text, str_find(text, ": ") + strlen(": "));
    thread.name = str_upto(text, str_find(text, "  "));

    struct event *event = &tree->event;
    *event = (struct event){.has = HAS_COMM};
    event->comm = buf_set(&s->thread, thread.name.len ? thread.name : buf_str(&s->process));
    if (str_to_i64(buf_str(&s->pid), &event->pid))
        event->has |= HAS_PID;
    if (str_to_i64(thread.id, &event->tid))
        event->has |= HAS_TID;
    if (s->thread.failed)
        return false;

    struct owner_frame process = {
        .name = buf_str(&s->process), .id = buf_str(&s->pid), .is_process = true};
    return collector_push_owner(tree->collector, &tree->frames, &process) &&
           collector_push_owner(tree->collector, &tree->frames, &thread);
}

static bool add_row(struct state *s, struct str line) {
    struct outline *tree = &s->tree;
    size_t level = str_take(&line, is_margin).len / COLUMNS_PER_LEVEL;
    uint64_t count;
    bool has_count = str_to_u64(str_word(&line), &count);
    line = str_trim(line);
    if (!has_count || !line.len)
        return outline_skip(tree, level, "the row is not a count and a name");
    weight_t samples = count * WEIGHT_ONE;
    enum row_result result = outline_open(tree, level, &samples);
    if (result != ROW_OPENED)
        return result == ROW_SKIPPED;
    if (tree->open.len == 1 && str_eat(&line, "Thread_"))
        return push_thread(s, line);
    return push_function(s, line);
}

static bool start_graph(struct state *s) {
    s->is_in_graph = true;
    s->has_graph = true;
    outline_restart(&s->tree);
    struct metric_spec spec = {
        .name = STR("samples"), .unit = STR("samples"), .period = WEIGHT_ONE};
    return outline_add_metric(&s->tree, &spec);
}

static bool end_graph(struct state *s, bool is_whole) {
    struct input *in = s->tree.in;
    s->is_in_graph = false;
    if (!outline_close(&s->tree))
        return false;
    if (is_whole)
        return true;
    return diag_loss(in->diag,
                     "%s:%" PRIu64 ": the call graph is cut short, so callers may have the samples "
                     "of missing rows; copy the whole report",
                     in->name, in->line);
}

// "NAME (pid 7) every 1 millisecond"
static bool set_process(struct state *s, struct str text) {
    size_t end = str_find_last(text, " (pid ");
    buf_set(&s->process, str_upto(text, end));
    text = str_from(text, end + strlen(" (pid "));
    buf_set(&s->pid, str_take(&text, is_digit));
    return !s->process.failed && !s->pid.failed;
}

static bool is_after_graph(struct str line) {
    return str_starts(line, "Total number in stack") || str_starts(line, "Sort by top of stack") ||
           str_starts(line, "Binary Images:");
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    struct str text = str_trim(line);
    if (str_eat(&text, "Analysis of sampling ")) {
        if (s->is_in_graph && !end_graph(s, false))
            return false;
        return set_process(s, text);
    }
    if (!s->is_in_graph)
        return !str_is(text, "Call graph:") || start_graph(s);
    if (is_after_graph(text))
        return end_graph(s, true);
    if (!text.len || s->tree.in->line_cut)
        return true;
    return add_row(s, line);
}

static bool finish(struct state *s) {
    struct input *in = s->tree.in;
    if (!s->has_graph)
        return diag_fail(in->diag, "%s: there is no `Call graph:`; give the whole report of sample",
                         in->name);
    if (s->is_in_graph && !end_graph(s, false))
        return false;
    return damage_report(&s->tree.damage, "give the report as sample wrote it");
}

static bool read_macos_sample(struct input *in, struct collector *collector) {
    struct state s = {0};
    outline_init(&s.tree, in, collector);
    s.tree.is_inclusive = true;
    collector_note_merged(collector, "sample");
    bool ok = read_each_line(in, collector, accept_line, &s) && finish(&s);
    outline_free(&s.tree);
    buf_free(&s.process);
    buf_free(&s.pid);
    buf_free(&s.thread);
    return ok;
}

const struct reader macos_sample_reader = {.read = read_macos_sample};
