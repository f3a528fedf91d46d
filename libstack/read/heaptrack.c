// heaptrack's data files: a letter and hex numbers on each line. Strings, addresses and traces are
// numbered from 1, with 0 for none, and kinds of allocation from 0.
#include <assert.h>

#include "base/damage.h"
#include "collect/native.h"
#include "model/peak.h"
#include "read/line_loop.h"
#include "read/reader.h"

enum { SIZED_STRINGS_VERSION = 3, NEWEST_VERSION = 3 };
enum { ALLOCATED, ALLOCATIONS, PEAK, LEAKED, TEMPORARY, METRICS };

static const char *const metric_names[METRICS][2] = {
    {"allocated", "bytes"}, {"allocations", "allocations"}, {"peak", "bytes"},
    {"leaked", "bytes"},    {"temporary", "allocations"},
};

#define NO_KIND UINT64_MAX

// A stack, given as its innermost address and the stack that called it.
struct trace {
    size_t address;
    size_t parent;
    size_t depth;       // in frames
    weight_t allocated; // in bytes
    uint64_t allocations;
    uint64_t temporary; // those that were freed before anything else happened
};

struct allocation_kind {
    uint64_t size;
    size_t trace;
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    uint64_t version;
    bool has_command; // the "X" line, of which a recording has one
    bool awaits_end;  // the run has been measured, and the closing comment has not come
    struct arena text;
    VEC(struct str) strings;
    id_vec address_ends; // where each address's run of `names` ends
    id_vec names;        // innermost first
    VEC(struct trace) traces;
    VEC(struct allocation_kind) kinds;
    uint64_t latest_kind; // of the allocation just made, or NO_KIND if one was freed since
    struct peak peak;     // by trace
};

// Later lines are numbered by their place, so a damaged definition cannot be skipped.
static bool take_index(struct state *s, struct str *line, size_t limit, size_t *index) {
    uint64_t number = 0;
    *index = 0;
    if (!str_to_hex(str_word(line), &number) || number >= limit)
        return refuse_line(s->in,
                           "the heaptrack file is damaged: an index is missing or out of range; "
                           "record it again");
    *index = number;
    return true;
}

static bool take_string(struct state *s, struct str *line, struct str *text) {
    size_t index = 0;
    if (line->len && !take_index(s, line, s->strings.len, &index))
        return false;
    *text = s->strings.at[index];
    return true;
}

static bool add_string(struct state *s, struct str line) {
    if (s->version >= SIZED_STRINGS_VERSION)
        str_word(&line);
    line = str_trim(line);
    line.ptr = arena_copy(&s->text, line);
    if (!line.ptr)
        return false;
    return vec_push(&s->strings, line);
}

// ADDRESS MODULE [FUNCTION [FILE LINE]]...
static bool add_address(struct state *s, struct str line) {
    struct native_frame frame = {.address = str_word(&line)};
    if (!take_string(s, &line, &frame.object))
        return false;
    size_t depth = 0;
    do {
        if (!take_string(s, &line, &frame.symbol) || !take_string(s, &line, &frame.file))
            return false;
        frame.line = 0;
        str_to_hex(str_word(&line), &frame.line);
        if (!frame.symbol.len)
            frame.symbol = STR(UNKNOWN_NAME);
        // The last function is the one that the others were inlined into.
        frame.is_inlined = line.len > 0;
        depth++;
        if (depth > MAX_DEPTH)
            return refuse_line(s->in, TOO_DEEP_TEXT);
        if (!native_push(s->collector, &frame, &s->names))
            return false;
    } while (line.len);
    return vec_push(&s->address_ends, (uint32_t)s->names.len);
}

// Returns the frames at an address, innermost first. Address 0 has none.
static struct stack frames_at(const struct state *s, size_t address) {
    assert(address < s->address_ends.len);
    if (!address)
        return (struct stack){0};
    uint32_t first = s->address_ends.at[address - 1];
    return (struct stack){s->names.at + first, s->address_ends.at[address] - first};
}

// ADDRESS PARENT
static bool add_trace(struct state *s, struct str line) {
    struct trace trace = {0};
    if (!take_index(s, &line, s->address_ends.len, &trace.address))
        return false;
    if (!take_index(s, &line, s->traces.len, &trace.parent))
        return false;
    // A trace without an address counts too, so that no chain of them is endless.
    size_t frames = 1;
    if (trace.address)
        frames = frames_at(s, trace.address).depth;
    trace.depth = s->traces.at[trace.parent].depth + frames;
    if (trace.depth > MAX_DEPTH)
        return refuse_line(s->in, TOO_DEEP_TEXT);
    return vec_push(&s->traces, trace);
}

// SIZE TRACE
static bool add_kind(struct state *s, struct str line) {
    struct allocation_kind kind;
    if (!take_index(s, &line, SIZE_MAX, &kind.size))
        return false;
    if (!take_index(s, &line, s->traces.len, &kind.trace))
        return false;
    return vec_push(&s->kinds, kind);
}

static bool add_change(struct state *s, struct str line, bool allocates) {
    uint64_t index;
    if (!str_to_hex(str_word(&line), &index) || index >= s->kinds.len)
        return damage_note(&s->damage, s->in->line, "the allocation's index is out of range");
    s->damage.good++;
    struct allocation_kind kind = s->kinds.at[index];
    struct trace *trace = &s->traces.at[kind.trace];
    weight_t size = kind.size * WEIGHT_ONE;
    if (allocates) {
        weight_add(&trace->allocated, size);
        trace->allocations++;
        s->latest_kind = index;
        return peak_change(&s->peak, kind.trace, size);
    }
    if (index == s->latest_kind)
        trace->temporary++;
    s->latest_kind = NO_KIND;
    return peak_change(&s->peak, kind.trace, -size);
}

static bool set_version(struct state *s, struct str line) {
    bool is_number = str_to_hex(str_word_back(&line), &s->version);
    if (!is_number || !s->version || s->version > NEWEST_VERSION)
        return refuse_line(
            s->in, "only heaptrack's file formats 1 to 3 are known; use `heaptrack_print -F` "
                   "for this one");
    return true;
}

// A second command means that the version line before it was swallowed by a cut line.
static bool note_command(struct state *s) {
    if (s->has_command)
        return refuse_line(
            s->in,
            "a second recording starts inside one that is cut short; give them as separate files");
    s->has_command = true;
    return true;
}

// Empty lines, and those that say nothing about stacks, are no damage.
static bool skip_line(struct state *s, char letter) {
    if (!letter || is_one_of(letter, "cIAS"))
        return true;
    return damage_note(&s->damage, s->in->line, "heaptrack writes no such line");
}

static bool accept_line(struct state *s, struct str line) {
    char letter = str_at(line, 0);
    struct str rest = str_from(line, 1);
    if (s->in->line_cut) {
        s->awaits_end = false; // one message is enough
        return damage_note(&s->damage, s->in->line, "the file is cut short in mid-line");
    }
    switch (letter) {
    case '+':
    case '-':
        return add_change(s, rest, letter == '+');
    case 's':
        return add_string(s, rest);
    case 'i':
        return add_address(s, rest);
    case 't':
        return add_trace(s, rest);
    case 'a':
        return add_kind(s, rest);
    case 'v':
        return set_version(s, rest);
    case 'X':
        return note_command(s);
    case 'R':
        s->awaits_end = true;
        return true;
    case '#':
        if (str_starts(rest, " strings:"))
            s->awaits_end = false;
        return true;
    case 'x':
    case 'm':
        return refuse_line(s->in, "this is a raw heaptrack file, without symbols; pass it through "
                                  "heaptrack_interpret first");
    default:
        return skip_line(s, letter);
    }
}

static bool build_stack(const struct state *s, size_t trace, id_vec *frames) {
    frames->len = 0;
    for (; trace; trace = s->traces.at[trace].parent) {
        struct stack more = frames_at(s, s->traces.at[trace].address);
        if (more.depth && !ids_append(frames, more.frames, more.depth))
            return false;
    }
    ids_reverse(frames->at, frames->len);
    return true;
}

static bool emit_trace(struct state *s, size_t index, const struct metric_set *set,
                       id_vec *frames) {
    const struct trace *trace = &s->traces.at[index];
    if (!trace->allocations && !peak_held_now(&s->peak, index))
        return true;
    const weight_t values[METRICS] = {
        [ALLOCATED] = trace->allocated,
        [ALLOCATIONS] = trace->allocations * WEIGHT_ONE,
        [PEAK] = peak_held_at_peak(&s->peak, index),
        [LEAKED] = peak_held_now(&s->peak, index),
        [TEMPORARY] = trace->temporary * WEIGHT_ONE,
    };
    frames->len = 0;
    if (collector_values_need_stack(s->collector, set, values) && !build_stack(s, index, frames))
        return false;
    return collector_add_values(s->collector, set, values,
                                &(struct event){.stack = stack_of(frames)});
}

static bool emit_all(struct state *s) {
    struct collector *c = s->collector;
    uint32_t metrics[METRICS];
    for (size_t i = 0; i < METRICS; i++) {
        struct metric_spec spec = {.name = str_of(metric_names[i][0]),
                                   .unit = str_of(metric_names[i][1])};
        metrics[i] = collector_metric(c, &spec);
        if (metrics[i] == NO_ID)
            return false;
    }
    struct metric_set set = {.metrics = metrics, .count = METRICS, .preferred = ALLOCATED};
    collector_explain_empty(c, "no allocation counts under this metric; --list shows the others");
    id_vec frames = {0};
    bool ok = true;
    for (size_t trace = 0; ok && trace < s->traces.len; trace++)
        ok = emit_trace(s, trace, &set, &frames);
    vec_free(&frames);
    return ok;
}

static bool start_recording(struct state *s, struct input *in, struct collector *collector) {
    *s = (struct state){.in = in, .collector = collector, .damage.in = in, .latest_kind = NO_KIND};
    // Each table starts with an empty entry, for which the number 0 stands.
    return vec_extend(&s->strings, 1) && vec_extend(&s->address_ends, 1) &&
           vec_extend(&s->traces, 1);
}

static bool finish_recording(struct state *s) {
    if (!damage_report(&s->damage, "this is not a heaptrack data file"))
        return false;
    if (s->awaits_end &&
        !diag_loss(s->in->diag,
                   "%s:%" PRIu64 ": the recording is cut short, so memory freed later counts as "
                   "leaked; wait for heaptrack to end, or copy the file again",
                   s->in->name, s->in->line))
        return false;
    return emit_all(s);
}

static void free_recording(struct state *s) {
    arena_free(&s->text);
    vec_free(&s->strings);
    vec_free(&s->address_ends);
    vec_free(&s->names);
    vec_free(&s->traces);
    vec_free(&s->kinds);
    peak_free(&s->peak);
}

// Files may have been joined, and each numbers its definitions afresh.
static bool next_recording(struct state *s) {
    if (!finish_recording(s))
        return false;
    free_recording(s);
    return start_recording(s, s->in, s->collector);
}

static bool accept_any_line(void *state, struct str line) {
    struct state *s = state;
    line = str_trim(line);
    bool starts_another = s->version && str_starts(line, "v ");
    if (starts_another && !next_recording(s))
        return false;
    return accept_line(s, line);
}

static bool read_heaptrack(struct input *in, struct collector *collector) {
    struct state s;
    bool ok = start_recording(&s, in, collector) &&
              read_each_line(in, collector, accept_any_line, &s) && finish_recording(&s);
    free_recording(&s);
    return ok;
}

const struct reader heaptrack_reader = {.read = read_heaptrack};
