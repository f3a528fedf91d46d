// The stacks that bcc and libbpf-tools print without -f. From top to bottom:
//
//   profile, offcputime, stackcount   frames, the thread, the weight
//   wakeuptime                        the target, the waker's frames, the waker, the weight
//   offwaketime                       the waker, its frames, "-- --", the target's frames, the
//                                     target, the weight
//   memleak                           the weight, frames
//
// Read from the bottom, each is in the order of a folded stack.
#include "base/time_units.h"
#include "read/bcc_line.h"
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/tracer.h"
#include "symbol/tidy.h"

enum { LINES_TO_SNIFF = 2000 };

// What a tool's weights mean.
struct measure {
    const char *metric, *unit;
    int factor;
    bool prints_tid; // where the others print the pid
};

static const struct measure counts = {"", "", 1, false};
static const struct measure samples = {"samples", "", 1, false};
static const struct measure off_cpu = {"off-cpu", "ns", NS_PER_US, true};
static const struct measure wakeups = {"wakeup", "ns", NS_PER_US, true};

// One of memleak's stacks, as a range of `leak_frames`.
struct leak {
    size_t start;
    size_t end;
    weight_t bytes;
    weight_t allocations;
};

// What is known of the record whose lines are arriving.
struct record {
    enum bcc_kind first, last; // of its lines
    bool has_wakeup;           // the line between two stacks
    bool torn;                 // other output has run into it
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    const struct measure *measure;
    bool names_threads; // an earlier stack of this tool ended in its thread

    struct stack_lines lines;
    struct record record;
    id_vec stack;
    struct buf name;

    // Each of memleak's reports repeats what is still allocated, so only the latest is kept.
    VEC(struct leak) leaks;
    id_vec leak_frames;
};

static bool is_thread(enum bcc_kind kind) {
    return kind == BCC_THREAD || kind == BCC_TARGET || kind == BCC_WAKER;
}

static enum verdict sniff(struct str head) {
    enum verdict verdict = VERDICT_NO;
    enum bcc_kind previous = BCC_UNKNOWN;
    struct str line;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++) {
        enum bcc_kind kind = bcc_classify(line);
        bool ends_stack = kind == BCC_NUMBER && is_thread(previous);
        if (ends_stack || kind == BCC_LEAK || kind == BCC_REPORT)
            return VERDICT_SURE;
        if (line_is_folded(line) && str_has(line, ";"))
            return VERDICT_NO; // the tool was run with -f
        if (kind == BCC_BANNER)
            verdict = VERDICT_MAYBE;
        previous = kind;
    }
    return verdict;
}

static struct str line_at(const struct state *s, size_t index) {
    return stack_lines_at(&s->lines, index);
}

static bool is_kernel_edge(struct str line) {
    if (bcc_classify(line) == BCC_DELIMITER)
        return true;
    struct bcc_frame frame = bcc_parse_frame(line);
    return tracer_is_kernel_address(frame.address) || str_is(frame.object, "kernel") ||
           tracer_is_kernel_root(frame.symbol);
}

static bool push_frame(struct state *s, struct str line, unsigned flags) {
    struct bcc_frame parsed = bcc_parse_frame(line);
    s->name.len = 0;
    symbol_tidy(&s->name, symbol_tidy_java(parsed.symbol));
    struct frame frame = {.function = buf_str(&s->name), .object = parsed.object, .flags = flags};
    if (str_to_hex(parsed.address, &frame.address))
        frame.flags |= FRAME_HAS_ADDRESS;
    return !s->name.failed && collector_push(s->collector, &s->stack, &frame);
}

static bool push_root(struct state *s, struct str line, struct event *event) {
    struct bcc_thread thread = bcc_parse_thread(line, s->record.has_wakeup);
    event->comm = thread.comm;
    event->has |= HAS_COMM;
    if (thread.id >= 0 && s->measure->prints_tid) {
        event->tid = thread.id;
        event->has |= HAS_TID;
    } else if (thread.id >= 0) {
        event->pid = thread.id;
        event->has |= HAS_PID;
    }
    return collector_push_thread(s->collector, &s->stack, event);
}

// Appends the thread at the other end of a wakeup.
static bool push_partner(struct state *s, struct str line, unsigned flags) {
    struct frame frame = {.function = bcc_parse_thread(line, s->record.has_wakeup).comm,
                          .flags = flags};
    return collector_push(s->collector, &s->stack, &frame);
}

// Names the lines from the bottom up, and notes their thread in the event.
static bool build_stack(struct state *s, struct event *event) {
    unsigned flags = 0;
    size_t count = stack_lines_count(&s->lines);
    s->stack.len = 0;
    for (size_t i = count; i--;) {
        struct str line = line_at(s, i);
        enum bcc_kind kind = bcc_classify(line);
        bool ok = true;
        if (kind == BCC_WAKEUP) {
            ok = collector_push_function(s->collector, &s->stack, STR("--"));
            flags = FRAME_OF_WAKER;
        } else if (is_thread(kind) && i == count - 1) {
            ok = push_root(s, line, event);
        } else if (is_thread(kind)) {
            ok = push_partner(s, line, flags & FRAME_OF_WAKER);
        } else if (kind != BCC_LEAK) {
            if (!flags && is_kernel_edge(line))
                flags = FRAME_IN_KERNEL;
            if (kind == BCC_FRAME)
                ok = push_frame(s, line, flags);
        }
        if (!ok)
            return false;
    }
    event->stack = stack_of(&s->stack);
    return true;
}

static void forget_record(struct state *s) {
    stack_lines_clear(&s->lines);
    s->record = (struct record){0};
}

static bool drop_record(struct state *s, const char *fault) {
    uint64_t line = stack_lines_count(&s->lines) ? s->lines.first : s->in->line;
    forget_record(s);
    return damage_note(&s->damage, line, fault);
}

// Whether the record begins and ends as one tool's does.
static bool is_whole(const struct state *s) {
    const struct record *r = &s->record;
    if (r->first == BCC_WAKER || r->last == BCC_TARGET || r->has_wakeup)
        return r->first == BCC_WAKER && r->last == BCC_TARGET && r->has_wakeup;
    if (r->first == BCC_TARGET || r->last == BCC_WAKER)
        return r->first == BCC_TARGET && r->last == BCC_WAKER;
    return r->last == BCC_THREAD || !s->names_threads;
}

static bool finish_stack(struct state *s, struct str number) {
    if (s->record.torn)
        return drop_record(s, "other output is mixed into this stack");
    if (!is_whole(s))
        return drop_record(s, "a part of this stack is missing");
    if (s->record.last == BCC_WAKER || s->record.last == BCC_TARGET)
        s->measure = &wakeups;
    struct event event = {.name = str_of(s->measure->metric), .has = HAS_WEIGHT};
    bool is_read = weight_parse(str_trim(number), &event.weight) == NUMBER_OK;
    if (!is_read || !weight_fits(event.weight * s->measure->factor))
        return drop_record(s, "the weight is beyond " WEIGHT_LIMIT_TEXT);
    event.weight *= s->measure->factor;
    if (!tracer_check_weight_is_whole(s->in) || !build_stack(s, &event))
        return false;
    if (s->record.last == BCC_THREAD)
        s->names_threads = str_starts(str_trim(line_at(s, stack_lines_count(&s->lines) - 1)), "- ");
    s->damage.good++;
    struct metric_spec spec = {.name = event.name, .unit = str_of(s->measure->unit)};
    if (s->measure == &samples)
        spec.period = WEIGHT_ONE;
    uint32_t metric = collector_metric(s->collector, &spec);
    bool ok = collector_add(s->collector, metric, &event);
    forget_record(s);
    return ok;
}

static bool finish_leak(struct state *s) {
    if (s->record.torn)
        return drop_record(s, "other output is mixed into this stack");
    struct leak leak = {.start = s->leak_frames.len};
    struct str bytes;
    struct str allocations;
    if (!bcc_parse_leak(line_at(s, 0), &bytes, &allocations) ||
        weight_parse(bytes, &leak.bytes) != NUMBER_OK ||
        weight_parse(allocations, &leak.allocations) != NUMBER_OK)
        return drop_record(s, "the weight is beyond " WEIGHT_LIMIT_TEXT);
    struct event event = {0};
    if (!build_stack(s, &event) || !ids_append(&s->leak_frames, s->stack.at, s->stack.len))
        return false;
    forget_record(s);
    s->damage.good++;
    leak.end = s->leak_frames.len;
    return vec_push(&s->leaks, leak);
}

// Ends the record where no weight has. Only memleak's are whole then.
static bool end_record(struct state *s) {
    if (!stack_lines_count(&s->lines))
        return true;
    if (s->record.first == BCC_LEAK)
        return finish_leak(s);
    return drop_record(s, "these frames have no weight after them");
}

static bool add_line(struct state *s, struct str line, enum bcc_kind kind) {
    bool has_root = stack_lines_count(&s->lines) > 1 && is_thread(s->record.last);
    if ((has_root || s->record.last == BCC_THREAD || kind == BCC_LEAK) && !end_record(s))
        return false;
    if (!stack_lines_count(&s->lines))
        s->record.first = kind;
    s->record.last = kind;
    s->record.has_wakeup |= kind == BCC_WAKEUP;
    return stack_lines_add(&s->lines, s->in, line);
}

static bool accept_banner(struct state *s, struct str text) {
    if (!s->damage.good)
        forget_record(s); // the compiler's remarks quote indented source
    s->names_threads = false;
    if (str_starts(text, "Sampling "))
        s->measure = &samples;
    else if (str_starts(text, "Tracing off-CPU time (us)"))
        s->measure = &off_cpu;
    else if (str_has(text, " time (us) "))
        s->measure = &wakeups;
    else
        s->measure = &counts;
    return end_record(s);
}

static bool start_report(struct state *s) {
    if (!end_record(s))
        return false;
    s->leaks.len = 0;
    s->leak_frames.len = 0;
    collector_explain_empty(s->collector, "memleak's last report lists no outstanding allocations");
    return true;
}

static bool accept_unknown(struct state *s, struct str line) {
    if (line_is_comment(line))
        return true;
    if (stack_lines_count(&s->lines)) {
        s->record.torn = true;
        return true;
    }
    if (!s->damage.good)
        return true; // the compiler's remarks come first
    return damage_note(&s->damage, s->in->line, "the line is not part of a stack");
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    str_eat(&line, "^C");
    enum bcc_kind kind = bcc_classify(line);
    bool in_leak = s->record.first == BCC_LEAK;
    switch (kind) {
    case BCC_NUMBER:
        if (in_leak)
            return accept_unknown(s, line);
        return finish_stack(s, line);
    case BCC_BANNER:
        return accept_banner(s, str_trim(line));
    case BCC_REPORT:
        return start_report(s);
    case BCC_WARNING:
        return diag_loss(s->in->diag, "%s:%" PRIu64 ": bcc's stacks are incomplete; it says %.*s",
                         s->in->name, s->in->line, STR_ARG(str_trim(line)));
    case BCC_NOISE:
        if (str_trim(line).len)
            return true;
        return end_record(s); // no stack holds a blank line
    case BCC_UNKNOWN:
        return accept_unknown(s, line);
    default:
        s->record.torn |= in_leak && s->in->line_cut;
        return add_line(s, line, kind);
    }
}

static bool add_leaks(struct state *s) {
    if (!s->leaks.len)
        return true;
    struct collector *c = s->collector;
    struct metric_spec bytes = {.name = STR("leaked"), .unit = STR("bytes")};
    struct metric_spec allocations = {.name = STR("allocations"), .unit = STR("allocations")};
    uint32_t metrics[2];
    metrics[0] = collector_metric(c, &bytes);
    metrics[1] = collector_metric(c, &allocations);
    if (metrics[0] == NO_ID || metrics[1] == NO_ID)
        return false;
    struct metric_set set = {.metrics = metrics, .count = COUNT_OF(metrics)};
    vec_each (leak, &s->leaks) {
        struct event event = {.stack.depth = leak->end - leak->start};
        if (event.stack.depth)
            event.stack.frames = s->leak_frames.at + leak->start;
        const weight_t values[] = {leak->bytes, leak->allocations};
        if (!collector_add_values(c, &set, values, &event))
            return false;
    }
    return true;
}

static bool read_stacks(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in, .measure = &counts};
    bool ok = read_each_line(in, collector, accept_line, &s) && end_record(&s) && add_leaks(&s) &&
              damage_report(&s.damage, "save the tool's standard output whole, and nothing else");
    stack_lines_free(&s.lines);
    vec_free(&s.stack);
    buf_free(&s.name);
    vec_free(&s.leaks);
    vec_free(&s.leak_frames);
    return ok;
}

const struct reader bcc_reader = {.read = read_stacks, .sniff = sniff};
