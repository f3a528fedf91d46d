// The output of valgrind's massif: snapshots of the heap, of which some have a tree. A tree's root
// is the allocator, and a node's children are its callers. Only the peak's tree is read.
#include "base/damage.h"
#include "collect/native.h"
#include "read/line_loop.h"
#include "read/reader.h"
#include "read/valgrind_frame.h"

// Stands for the callers that massif left out as too small.
#define BELOW_THRESHOLD_NAME "[below threshold]"

// massif lets its peak be 1% short. A snapshot that is larger by more than this is worth a warning.
enum { PEAK_SLACK_PERCENT = 2 };

struct snapshot {
    uint64_t line;   // where it starts
    weight_t total;  // the bytes of the heap, its overhead and the stacks
    bool is_peak;    // massif marked it so
    uint64_t root;   // the line of its tree's root; 0 if it has none
    struct buf tree; // the lines from there on
};

// A node whose callers are still being read.
struct node {
    uint64_t callers_left;
    uint64_t bytes_left; // what its callers so far do not account for
    size_t depth;        // the length of `path` before its frames
};

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    uint32_t metric;
    struct snapshot current;
    struct snapshot best;  // the marked peak, or else the largest that has a tree
    weight_t largest;      // the largest total of any snapshot
    bool is_open;          // the current snapshot has had no heap_tree line yet
    bool keeps_tree;       // its tree is to become the best
    VEC(struct node) open; // from the root
    id_vec path;           // their frames, innermost first
    id_vec frames;         // scratch for a stack
};

static bool refuse(struct state *s, uint64_t line, const char *fault) {
    return diag_fail(s->in->diag, "%s:%" PRIu64 ": %s", s->in->name, line, fault);
}

// ---- The chosen tree ----

// 0xADDRESS: FUNCTION (PLACE), or "in 3 places, all below massif's threshold (1.00%)"
static bool push_caller(struct state *s, struct str text) {
    if (str_starts(text, "in ") && str_has(text, "threshold"))
        return collector_push_function(s->collector, &s->path, STR(BELOW_THRESHOLD_NAME));
    struct str address = STR("");
    if (str_eat(&text, "0x"))
        address = str_split(&text, ':');
    struct frame parsed = valgrind_parse_frame(str_trim(text));
    struct native_frame frame = {.address = address,
                                 .symbol = parsed.function,
                                 .object = parsed.object,
                                 .file = parsed.file,
                                 .line = parsed.line,
                                 .is_tidy = str_is(parsed.function, "(below main)")};
    if (!frame.symbol.len)
        frame.symbol = STR(UNKNOWN_NAME);
    size_t first = s->path.len;
    if (!native_push(s->collector, &frame, &s->path))
        return false;
    if (s->path.len > first)
        ids_reverse(s->path.at + first, s->path.len - first);
    return true;
}

// Ends the innermost open node. The bytes that none of its callers has are its stack's own.
static bool close_node(struct state *s) {
    struct node node = s->open.at[--s->open.len];
    size_t depth = s->path.len;
    s->path.len = node.depth;
    if (!node.bytes_left)
        return true;
    s->frames.len = 0;
    if (depth && !ids_append(&s->frames, s->path.at, depth))
        return false;
    ids_reverse(s->frames.at, s->frames.len);
    struct event event = {.stack = stack_of(&s->frames),
                          .name = STR("peak"),
                          .has = HAS_WEIGHT,
                          .weight = node.bytes_left * WEIGHT_ONE};
    return collector_add(s->collector, s->metric, &event);
}

// nCALLERS: BYTES TEXT. Later nodes are placed by the counts of earlier ones, so none is skipped.
static bool open_node(struct state *s, struct str text, uint64_t line) {
    struct node node = {.depth = s->path.len};
    bool is_sound = str_eat(&text, "n") && str_to_u64(str_split(&text, ':'), &node.callers_left) &&
                    str_to_u64(str_word(&text), &node.bytes_left);
    if (!is_sound)
        return refuse(s, line, "a node of massif's tree is damaged; copy the file again");
    if (line == s->best.root)
        return vec_push(&s->open, node);
    if (!s->open.len || node.bytes_left > vec_last(&s->open).bytes_left)
        return refuse(s, line, "the nodes of massif's tree do not add up; copy the file again");
    if (s->open.len > MAX_DEPTH)
        return refuse(s, line, TOO_DEEP_TEXT);
    vec_last(&s->open).callers_left--;
    vec_last(&s->open).bytes_left -= node.bytes_left;
    return push_caller(s, str_trim(text)) && vec_push(&s->open, node);
}

static bool emit_tree(struct state *s) {
    struct str rest = buf_str(&s->best.tree);
    for (uint64_t line = s->best.root; rest.len; line++) {
        struct str text = str_split(&rest, '\n');
        if (text.len && !open_node(s, text, line))
            return false;
        while (s->open.len && !vec_last(&s->open).callers_left)
            if (!close_node(s))
                return false;
    }
    if (s->open.len && !diag_loss(s->in->diag,
                                  "%s:%" PRIu64 ": the peak's tree is cut short, so some bytes "
                                  "lack their callers; copy the file again",
                                  s->in->name, s->best.root))
        return false;
    while (s->open.len)
        if (!close_node(s))
            return false;
    return true;
}

// ---- Snapshots ----

static void end_snapshot(struct state *s) {
    s->largest = MAX(s->largest, s->current.total);
    if (s->current.root) {
        struct snapshot former = s->best;
        s->best = s->current;
        s->current = former;
    }
    s->current = (struct snapshot){.tree = s->current.tree};
    s->current.tree.len = 0;
    s->keeps_tree = false;
    s->is_open = false;
}

// massif looks for a peak only when memory is freed, so a heap that grows to the end has none.
static void warn_of_missed_peak(struct state *s) {
    weight_t slack = s->best.total / 100 * PEAK_SLACK_PERCENT;
    if (s->largest > s->best.total + slack)
        diag_warn(s->in->diag,
                  "%s:%" PRIu64 ": this snapshot is read, but one that massif did not mark as the "
                  "peak is %.0f bytes larger; if memory grew to the end, record with "
                  "--detailed-freq=1",
                  s->in->name, s->best.line, weight_to_double(s->largest - s->best.total));
}

static bool finish_run(struct state *s) {
    if (s->is_open && !damage_note(&s->damage, s->in->line, "the last snapshot is cut short"))
        return false;
    end_snapshot(s);
    if (!damage_report(&s->damage, "this is not the output of massif"))
        return false;
    if (!s->best.root)
        return refuse(s, s->in->line,
                      "no snapshot has a tree; run massif again with --detailed-freq=1");
    if (s->best.tree.failed)
        return false;
    warn_of_missed_peak(s);
    return emit_tree(s);
}

// Files may have been joined, and each run has its own peak.
static bool next_run(struct state *s) {
    if (!finish_run(s))
        return false;
    s->damage = (struct damage){.in = s->in};
    s->best = (struct snapshot){.tree = s->best.tree};
    s->largest = 0;
    return true;
}

static void start_tree(struct state *s, struct str kind) {
    s->is_open = false;
    s->current.is_peak = str_is(kind, "peak");
    bool is_larger = !s->best.root || s->current.total > s->best.total;
    // A later snapshot that is larger than the marked peak is nearer to the true one.
    bool is_clearly_larger =
        s->current.total > s->best.total + s->best.total / 100 * PEAK_SLACK_PERCENT;
    if (s->best.is_peak)
        is_larger = is_clearly_larger;
    s->keeps_tree = s->current.is_peak || is_larger;
}

static bool accept_node(struct state *s, struct str line) {
    if (!s->keeps_tree)
        return true;
    struct snapshot *snapshot = &s->current;
    if (!snapshot->root) {
        snapshot->root = s->in->line;
        if (str_has(line, "curB"))
            return refuse(s, s->in->line,
                          "this is a report of --xtree-memory, whose snapshots count different "
                          "things; give the file that --massif-out-file names");
    }
    buf_add(&snapshot->tree, line);
    buf_char(&snapshot->tree, '\n');
    return true;
}

static bool accept_field(struct state *s, struct str line) {
    struct str key = str_split(&line, '=');
    uint64_t bytes;
    if (str_is(key, "snapshot")) {
        end_snapshot(s);
        s->current.line = s->in->line;
        s->is_open = true;
    } else if (str_is(key, "heap_tree")) {
        start_tree(s, line);
    } else if (str_starts(key, "mem_") && str_to_u64(line, &bytes)) {
        weight_add(&s->current.total, bytes * WEIGHT_ONE);
    } else if (!str_is(key, "time")) {
        return damage_note(&s->damage, s->in->line, "massif writes no such line");
    }
    s->damage.good++;
    return true;
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    line = str_trim(line);
    if (!line.len || line.ptr[0] == '#')
        return true;
    if (line.ptr[0] == 'n') {
        if (s->in->line_cut)
            return damage_note(&s->damage, s->in->line, "the file is cut short in mid-line");
        return accept_node(s, line);
    }
    if (str_starts(line, "desc:") || str_starts(line, "time_unit:"))
        return true;
    if (str_starts(line, "cmd:"))
        return !s->damage.good || next_run(s);
    return accept_field(s, line);
}

static bool read_massif(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    struct metric_spec spec = {.name = STR("peak"), .unit = STR("bytes")};
    s.metric = collector_metric(collector, &spec);
    if (s.metric == NO_ID)
        return false;
    collector_note_merged(collector, "massif");
    collector_explain_empty(collector, "the heap is empty in every snapshot; for a program with "
                                       "its own allocator, record with --pages-as-heap=yes");
    bool ok = read_each_line(in, collector, accept_line, &s) && finish_run(&s);
    buf_free(&s.current.tree);
    buf_free(&s.best.tree);
    vec_free(&s.open);
    vec_free(&s.path);
    vec_free(&s.frames);
    return ok;
}

const struct reader massif_reader = {.read = read_massif};
