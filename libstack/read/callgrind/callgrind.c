// Files of callgrind and cachegrind, and of the profilers that write their format. A file has
// parts, each with a header of "key: value" lines and a body.
#include "base/damage.h"
#include "base/time_units.h"
#include "read/callgrind/body.h"
#include "read/callgrind/routes.h"
#include "read/line_loop.h"
#include "read/reader.h"

// An event as a file spells it, and the metric that it becomes.
struct known_event {
    const char *spelling;
    const char *name;
    const char *unit;
    int scale;
};

static const struct known_event known_events[] = {
    {"Ir", "Ir", "instructions", 1},
    {"Samples", "Samples", "samples", 1},
    // These stay as the file has them, so that they agree with callgrind_annotate and KCachegrind.
    {"Time_(10ns)", "Time", "10ns", 1},
    {"Time_(µs)", "Time", "ns", NS_PER_US},
    {"Memory_(bytes)", "Memory", "bytes", 1},
    {"Memory", "Memory", "bytes", 1},
    {"sysCpuTime", "sysCpuTime", "ns", 1},
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct caveats caveats;
    struct part part;
    struct body body;
    struct intern event_names;
    int system_time_scale; // the ns in a unit of sysTime, or 0 if the file has not said
    bool has_header;       // a line of one has come
    bool has_body;         // the current part has one
    bool is_from_valgrind; // the file describes caches, as both callgrind and cachegrind do
    bool is_closed;        // the line with which the part's producer ends it has come
};

static bool finish_part(struct state *s) {
    if (!s->has_body)
        return true;
    enum creator creator = s->part.creator;
    bool has_closing_line =
        s->is_from_valgrind || creator == CREATOR_CALLGRIND || creator == CREATOR_XDEBUG;
    if (has_closing_line && !s->is_closed &&
        !diag_loss(s->in->diag,
                   "%s:%" PRIu64 ": the profile is cut short, so costs and callers are missing; "
                   "wait for the program to end, or copy the file again",
                   s->in->name, s->in->line))
        return false;
    if (!part_add_stacks(&s->part, s->collector, &s->caveats))
        return false;
    body_next_part(&s->body);
    s->has_body = false;
    s->is_closed = false;
    return true;
}

// Files may have been joined, and each numbers its names afresh.
static bool start_file(struct state *s) {
    if (!finish_part(s))
        return false;
    s->is_from_valgrind = false;
    s->system_time_scale = 0;
    body_free(&s->body);
    return body_init(&s->body, &s->part, collector_needs_lines(s->collector));
}

// An event that is not known is its own unit, so that it is never added to another.
static struct known_event describe_event(const struct state *s, const char *spelling) {
    for (size_t i = 0; i < COUNT_OF(known_events); i++)
        if (!strcmp(spelling, known_events[i].spelling))
            return known_events[i];
    if (s->part.creator == CREATOR_XDEBUG && !strcmp(spelling, "Time"))
        return (struct known_event){spelling, spelling, "ns", NS_PER_US};
    if (s->system_time_scale && !strcmp(spelling, "sysTime"))
        return (struct known_event){spelling, spelling, "ns", s->system_time_scale};
    return (struct known_event){spelling, spelling, spelling, 1};
}

static bool read_events(struct state *s, struct str names) {
    size_t count = 0;
    for (; names.len; count++) {
        if (count == MOST_EVENTS)
            return refuse_line(s->in, "there are more events than the limit of 64; record fewer");
        uint32_t id = intern_add(&s->event_names, str_word(&names));
        if (id == NO_ID)
            return false;
        struct known_event known = describe_event(s, intern_key(&s->event_names, id).ptr);
        struct metric_spec spec = {.name = str_of(known.name), .unit = str_of(known.unit)};
        if (count)
            spec.role = METRIC_ON_REQUEST;
        uint32_t metric = collector_metric(s->collector, &spec);
        if (metric == NO_ID)
            return false;
        s->part.events[count] = (struct counted_event){metric, spec.name, known.scale * WEIGHT_ONE};
    }
    s->part.graph.events = count;
    return true;
}

static bool read_positions(struct state *s, struct str names) {
    s->body.has_lines = str_ends(names, "line");
    s->body.positions = 0;
    while (names.len) {
        struct str name = str_word(&names);
        if (!str_is(name, "instr") && !str_is(name, "bb") && !str_is(name, "line"))
            return refuse_line(s->in,
                               "only the positions instr, bb and line are known; record it again");
        s->body.positions++;
    }
    return true;
}

static void read_long_name(struct state *s, struct str text) {
    if (!str_starts(text, "sysTime"))
        return;
    if (str_ends(text, " ms)"))
        s->system_time_scale = NS_PER_MS;
    else if (str_ends(text, " us)"))
        s->system_time_scale = NS_PER_US;
    else if (str_ends(text, " ns)"))
        s->system_time_scale = 1;
}

static enum creator creator_named(struct str name) {
    if (str_starts(name, "callgrind"))
        return CREATOR_CALLGRIND;
    if (str_starts(name, "xdebug"))
        return CREATOR_XDEBUG;
    return CREATOR_OTHER;
}

static bool check_totals(struct state *s, struct str totals) {
    s->is_closed = s->has_body;
    for (size_t i = 0; s->has_body && i < s->part.graph.events; i++) {
        weight_t total;
        if (!body_take_cost(&totals, &total) || total != s->body.sums[i])
            return diag_loss(s->in->diag,
                             "%s:%" PRIu64 ": the costs of %.*s do not add up to this total, so "
                             "lines are missing or changed; copy or record the file again",
                             s->in->name, s->in->line, STR_ARG(s->part.events[i].name));
    }
    return true;
}

// For cachegrind it is the total. Others may count more in it than their lines do.
static bool read_summary(struct state *s, struct str costs) {
    if (s->part.creator == CREATOR_XDEBUG)
        s->is_closed = true;
    if (s->part.creator == CREATOR_UNNAMED && s->is_from_valgrind)
        return check_totals(s, costs);
    return true;
}

static bool read_header(struct state *s, struct str key, struct str value) {
    if (str_is(key, "totals"))
        return check_totals(s, value);
    if (str_is(key, "summary"))
        return read_summary(s, value);
    // Only a file's first header describes the caches, and cachegrind's starts that way.
    bool describes_cache = str_is(key, "desc") && str_starts(value, "I1 cache");
    bool starts_file = str_is(key, "version") || (describes_cache && s->has_body);
    if (starts_file && !start_file(s))
        return false;
    if (!finish_part(s))
        return false;
    s->is_from_valgrind |= describes_cache;
    s->has_header = true;

    struct event *owner = &s->part.owner;
    if (str_is(key, "events"))
        return read_events(s, value);
    if (str_is(key, "positions"))
        return read_positions(s, value);
    if (str_is(key, "version") && !is_one_of(str_at(value, 0), "01"))
        return refuse_line(s->in,
                           "only version 1 of callgrind's format is known; use callgrind_annotate");
    if (str_is(key, "event"))
        read_long_name(s, value);
    else if (str_is(key, "creator"))
        s->part.creator = creator_named(value);
    else if (str_is(key, "pid") && str_to_i64(value, &owner->pid))
        owner->has |= HAS_PID;
    else if (str_is(key, "thread") && str_to_i64(value, &owner->tid))
        owner->has |= HAS_TID;
    return true;
}

static bool is_header_key(struct str key) {
    static const char *const keys[] = {"version",   "creator", "pid",    "cmd",
                                       "part",      "thread",  "desc",   "event",
                                       "positions", "events",  "totals", "summary"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (str_is(key, keys[i]))
            return true;
    return false;
}

static bool read_other_line(struct state *s, struct str line) {
    if (str_starts(line, "==== NEW PROFILING FILE"))
        return true;
    struct str key = str_take(&line, is_word);
    if (is_header_key(key) && str_eat(&line, ":"))
        return read_header(s, key, str_trim(line));
    // A header may have keys of its producer's own, and a command of several lines.
    if (!s->has_body && s->has_header)
        return true;
    return damage_note(&s->damage, s->in->line, "callgrind's format has no such line");
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    str_take(&line, is_blank);
    if (!line.len || line.ptr[0] == '#')
        return true;
    // A last line that lacks its newline may have lost digits.
    if (s->in->line_cut && !str_starts(line, "totals:") && !str_starts(line, "summary:"))
        return damage_note(&s->damage, s->in->line, "the file is cut short in mid-line");
    switch (body_read(&s->body, line)) {
    case LINE_READ:
        s->has_body = true;
        s->damage.good++;
        return true;
    case LINE_DAMAGED:
        return damage_note(&s->damage, s->in->line, s->body.fault);
    case LINE_FOREIGN:
        return read_other_line(s, line);
    default:
        return false;
    }
}

static void warn_of_caveats(const struct state *s) {
    const char *cure = "for real stacks, record with valgrind's --separate-callers=100, Xdebug's "
                       "xdebug.mode=trace or rbspy's --format collapsed";
    if (s->caveats.only_pairs)
        diag_warn(s->in->diag,
                  "%s: it has only pairs of caller and callee, so stacks are estimates, although "
                  "each function's self weight is exact; %s",
                  s->in->name, cure);
    else if (s->caveats.few_callers)
        diag_warn(s->in->diag,
                  "%s: some stacks are estimates, because they have more callers than were "
                  "recorded; self weights are exact, and a larger --separate-callers helps",
                  s->in->name);
    if (s->caveats.has_gaps)
        diag_warn(s->in->diag, "%s: " TRUNCATED_NAME " stands for the calls beyond a depth of %d",
                  s->in->name, DEEPEST_ROUTE);
}

static bool read_callgrind(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    collector_note_merged(collector, "callgrind");
    collector_explain_empty(collector, "nothing has a cost under this metric; --list shows others");
    bool ok = body_init(&s.body, &s.part, collector_needs_lines(collector)) &&
              read_each_line(in, collector, accept_line, &s) &&
              damage_report(&s.damage, "this is not a callgrind or cachegrind file") &&
              finish_part(&s);
    if (ok)
        warn_of_caveats(&s);
    body_free(&s.body);
    intern_free(&s.event_names);
    return ok;
}

const struct reader callgrind_reader = {.read = read_callgrind};
