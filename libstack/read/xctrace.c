// The XML that `xctrace export` writes for the table of the Time Profiler or the CPU Profiler. Each
// <row> is a sample. Any element is written once with an `id`, and after that is only a `ref`.
#include "base/damage.h"
#include "collect/native.h"
#include "read/reader.h"
#include "syntax/xml_stream.h"

enum { DEEPEST_NESTING = 32 };

#define EXPORT_CURE                                                                                \
    "run xctrace export, from Xcode 14.3 or later, with --xpath "                                  \
    "'/trace-toc/run[1]/data/table[@schema=\"time-profile\"]'"

// The kinds of element. Those from TIME to CYCLES hold a number, and the next two hold text.
enum kind {
    TIME,
    PID,
    TID,
    CORE,
    WEIGHT,
    CYCLES,
    THREAD_STATE,
    PATH,
    ROW,
    THREAD,
    PROCESS,
    FRAME,
    BACKTRACE,
    TAGGED_BACKTRACE,
    BINARY,
    SOURCE,
    SCHEMA,
    ADDRESSES,
    OTHER,
};

static const char *const tags[OTHER] = {
    "sample-time",  "pid",
    "tid",          "core",
    "weight",       "cycle-weight",
    "thread-state", "path",
    "row",          "thread",
    "process",      "frame",
    "backtrace",    "tagged-backtrace",
    "binary",       "source",
    "schema",       "text-addresses",
};

// What an element says, with what its children say. Texts are ids in `texts`, where 0 is empty.
struct element {
    enum kind kind;
    bool is_damaged;
    uint32_t text;  // its content, a path, or the collector's id of a frame
    int64_t number; // its content, or the line of a source
    int64_t pid;    // of a thread or a process; -1 if unknown
    uint32_t comm;  // the name of that process
    uint32_t depth; // how many frames a frame or a backtrace has
    size_t first;   // where in `stacks` they start
};

// An element that has not ended.
struct open_element {
    struct element element;
    uint32_t id; // the index at which to remember it, or NO_ID
    bool is_ref;
};

struct state {
    struct input *in;
    struct collector *collector;
    struct xml_stream xml;
    struct damage damage;
    struct open_element open[DEEPEST_NESTING];
    size_t nesting;
    struct intern texts;
    struct intern ids;            // the `id` attributes
    VEC(struct element) elements; // under the same numbers
    id_vec stacks;                // the frames of all backtraces, each innermost first
    struct native_frame frame;    // the open <frame>, whose text lies in `texts`
    struct element row[OTHER];    // the open row's children by kind; OTHER where it has none
    id_vec frames;                // scratch for a stack
    struct buf fields;
    int64_t first_weight;    // 0 before the first row with a time
    bool has_uneven_weights; // while samples are counted
};

static bool refuse(struct state *s, const char *fault) {
    return diag_fail(s->in->diag, "%s:%" PRIu64 ": %s", s->in->name, xml_stream_line(&s->xml),
                     fault);
}

static struct str text_of(const struct state *s, uint32_t text) {
    return intern_key(&s->texts, text);
}

static bool keep_text(struct state *s, struct str text, uint32_t *id) {
    *id = intern_add(&s->texts, text);
    return *id != NO_ID;
}

static enum kind kind_of(const char *tag) {
    for (enum kind kind = 0; kind < OTHER; kind++)
        if (tag[0] == tags[kind][0] && !strcmp(tag, tags[kind]))
            return kind;
    return OTHER;
}

static bool row_has(const struct state *s, enum kind kind) {
    return s->row[kind].kind != OTHER;
}

// ---- Rows ----

static void describe_sample(struct state *s, struct event *event) {
    const struct element *owner = &s->row[row_has(s, PROCESS) ? PROCESS : THREAD];
    event->time = s->row[TIME].number;
    event->cpu = s->row[CORE].number;
    event->tid = s->row[THREAD].number;
    event->pid = owner->pid;
    event->comm = text_of(s, owner->comm);
    if (row_has(s, TIME))
        event->has |= HAS_TIME;
    if (row_has(s, CORE))
        event->has |= HAS_CPU;
    if (row_has(s, THREAD))
        event->has |= HAS_TID;
    if (event->pid >= 0)
        event->has |= HAS_PID;
    if (event->comm.len)
        event->has |= HAS_COMM;
    s->fields.len = 0;
    if (row_has(s, THREAD_STATE) && collector_needs_fields(s->collector))
        field_add(&s->fields, STR("state"), text_of(s, s->row[THREAD_STATE].text));
    event->fields = buf_str(&s->fields);
}

static bool build_stack(struct state *s, const struct event *event) {
    const struct element *backtrace = &s->row[BACKTRACE];
    s->frames.len = 0;
    if (!collector_push_thread(s->collector, &s->frames, event))
        return false;
    if (!backtrace->depth)
        return collector_push_function(s->collector, &s->frames, STR(NO_STACK_NAME));
    size_t root = s->frames.len;
    if (!ids_append(&s->frames, s->stacks.at + backtrace->first, backtrace->depth))
        return false;
    ids_reverse(s->frames.at + root, backtrace->depth);
    return true;
}

static uint32_t declare(struct state *s, struct str name, struct str unit) {
    struct metric_spec spec = {.name = name, .unit = unit, .is_sampled = true};
    return collector_metric(s->collector, &spec);
}

static bool add_sample(struct state *s, const struct event *event) {
    bool has_cycles = row_has(s, CYCLES);
    int64_t weight = s->row[has_cycles ? CYCLES : WEIGHT].number;
    uint32_t metrics[] = {declare(s, STR("samples"), STR("samples")), NO_ID};
    struct metric_set set = {.metrics = metrics, .count = COUNT_OF(metrics)};
    if (has_cycles) {
        metrics[1] = declare(s, STR("cycles"), STR("cycles"));
        set.preferred = 1;
    } else {
        metrics[1] = declare(s, STR("time"), STR("ns"));
    }
    if (metrics[0] == NO_ID || metrics[1] == NO_ID)
        return false;
    const weight_t values[] = {WEIGHT_ONE, weight * WEIGHT_ONE};
    if (!collector_add_values(s->collector, &set, values, event))
        return false;
    if (!s->first_weight)
        s->first_weight = weight;
    if (!has_cycles && weight != s->first_weight)
        s->has_uneven_weights |= !collector_uses(s->collector, metrics[1]);
    return true;
}

static bool end_row(struct state *s, const struct element *row) {
    if (row->is_damaged)
        return damage_note(&s->damage, xml_stream_line(&s->xml),
                           "the row has a bad number or an unknown ref");
    if (!row_has(s, WEIGHT) && !row_has(s, CYCLES))
        return damage_note(&s->damage, xml_stream_line(&s->xml), "the row has no weight");
    s->damage.good++;
    struct event event = {0};
    describe_sample(s, &event);
    if (s->fields.failed || !build_stack(s, &event))
        return false;
    event.stack = stack_of(&s->frames);
    return add_sample(s, &event);
}

// ---- Elements ----

static bool start_frame(struct state *s, const char **attributes) {
    struct str name = xml_attribute(attributes, "name");
    struct str address = STR("");
    if (!name.len || str_starts(name, "0x")) {
        address = xml_attribute(attributes, "addr");
        name = STR(UNKNOWN_NAME);
    }
    uint32_t kept_name;
    uint32_t kept_address;
    if (!keep_text(s, name, &kept_name) || !keep_text(s, address, &kept_address))
        return false;
    s->frame =
        (struct native_frame){.symbol = text_of(s, kept_name), .address = text_of(s, kept_address)};
    return true;
}

static bool read_attributes(struct state *s, struct element *element, const char **attributes) {
    struct str text;
    switch (element->kind) {
    case ROW:
        for (size_t i = 0; i < OTHER; i++)
            s->row[i] = (struct element){.kind = OTHER, .pid = -1};
        return true;
    case FRAME:
        return start_frame(s, attributes);
    case PROCESS: // "name (pid)"
        text = xml_attribute(attributes, "fmt");
        return keep_text(s, str_upto(text, str_find_last(text, " (")), &element->comm);
    case BINARY:
        text = xml_attribute(attributes, "path");
        return keep_text(s, text.len ? text : xml_attribute(attributes, "name"), &element->text);
    case SOURCE:
        str_to_i64(xml_attribute(attributes, "line"), &element->number);
        return true;
    case SCHEMA:
        text = xml_attribute(attributes, "name");
        if (str_is(text, "time-profile") || str_is(text, "cpu-profile"))
            return true;
        return refuse(s, "this table is neither time-profile nor cpu-profile; " EXPORT_CURE);
    case ADDRESSES:
        return refuse(s, "the backtraces have addresses but no frames; " EXPORT_CURE);
    default:
        return true;
    }
}

static void follow_ref(const struct state *s, struct element *element, struct str ref) {
    uint32_t id = intern_find(&s->ids, ref);
    if (id != NO_ID && s->elements.at[id].kind == element->kind)
        *element = s->elements.at[id];
    else
        element->is_damaged = true;
}

static bool start_element(void *state, const char *tag, const char **attributes) {
    struct state *s = state;
    if (s->nesting == DEEPEST_NESTING)
        return refuse(s, "elements are nested deeper than xctrace writes them; " EXPORT_CURE);
    struct open_element *open = &s->open[s->nesting++];
    *open = (struct open_element){.element = {.kind = kind_of(tag), .pid = -1}, .id = NO_ID};
    if (open->element.kind == OTHER)
        return true;
    struct str ref = xml_attribute(attributes, "ref");
    if (ref.len) {
        open->is_ref = true;
        follow_ref(s, &open->element, ref);
        return true;
    }
    struct str id = xml_attribute(attributes, "id");
    if (id.len) {
        open->id = intern_add(&s->ids, id);
        if (open->id == NO_ID || !vec_extend(&s->elements, (size_t)open->id + 1))
            return false;
        s->elements.at[open->id].kind = OTHER; // until it ends
    }
    return read_attributes(s, &open->element, attributes);
}

// Works out what an element that is no ref says, now that all of it is known.
static bool complete(struct state *s, struct element *element, struct str content) {
    if (element->kind <= CYCLES) {
        element->is_damaged |= !str_to_i64(content, &element->number) || element->number < 0;
        return true;
    }
    if (element->kind <= PATH)
        return keep_text(s, content, &element->text);
    if (element->kind == ROW)
        return end_row(s, element);
    if (element->kind != FRAME)
        return true;
    s->frames.len = 0;
    if (!native_push(s->collector, &s->frame, &s->frames))
        return false;
    element->depth = s->frames.len > 0;
    if (element->depth)
        element->text = vec_last(&s->frames);
    return true;
}

static bool add_frame(struct state *s, struct element *backtrace, const struct element *frame) {
    if (!frame->depth)
        return true;
    if (!backtrace->depth)
        backtrace->first = s->stacks.len;
    if (backtrace->first + backtrace->depth != s->stacks.len)
        return refuse(s, "one backtrace lies among the frames of another; " EXPORT_CURE);
    if (backtrace->depth == MAX_DEPTH)
        return refuse(s, TOO_DEEP_TEXT);
    backtrace->depth++;
    return vec_push(&s->stacks, frame->text);
}

static bool is_backtrace(const struct element *element) {
    return element->kind == BACKTRACE || element->kind == TAGGED_BACKTRACE;
}

static bool give_to_parent(struct state *s, const struct element *child, struct element *parent) {
    if (child->kind == OTHER || child->kind == ROW)
        return true;
    parent->is_damaged |= child->is_damaged;
    if (parent->kind == ROW) {
        s->row[is_backtrace(child) ? BACKTRACE : child->kind] = *child;
    } else if (is_backtrace(parent) && child->kind == FRAME) {
        return add_frame(s, parent, child);
    } else if (is_backtrace(parent) && is_backtrace(child)) {
        parent->first = child->first;
        parent->depth = child->depth;
    } else if (parent->kind == FRAME && child->kind == BINARY) {
        s->frame.object = text_of(s, child->text);
    } else if (parent->kind == FRAME && child->kind == SOURCE) {
        s->frame.file = text_of(s, child->text);
        s->frame.line = (uint64_t)MAX(child->number, 0);
    } else if (parent->kind == SOURCE && child->kind == PATH) {
        parent->text = child->text;
    } else if (parent->kind == PROCESS && child->kind == PID) {
        parent->pid = child->number;
    } else if (parent->kind == THREAD && child->kind == TID) {
        parent->number = child->number;
    } else if (parent->kind == THREAD && child->kind == PROCESS) {
        parent->pid = child->pid;
        parent->comm = child->comm;
    }
    return true;
}

static bool end_element(void *state, struct str content) {
    struct state *s = state;
    struct open_element *open = &s->open[--s->nesting];
    if (!open->is_ref && !complete(s, &open->element, str_trim(content)))
        return false;
    if (open->id != NO_ID)
        s->elements.at[open->id] = open->element;
    if (!s->nesting)
        return true;
    return give_to_parent(s, &open->element, &s->open[s->nesting - 1].element);
}

static bool let_events_flow(void *state) {
    struct state *s = state;
    return collector_pause_if_idle(s->collector, s->in);
}

static bool read_export(struct state *s) {
    static const struct xml_handlers handlers = {start_element, end_element, let_events_flow};
    s->xml =
        (struct xml_stream){.in = s->in, .handlers = &handlers, .state = s, .cure = EXPORT_CURE};
    collector_explain_empty(s->collector, "the export has no rows; " EXPORT_CURE);
    uint32_t empty;
    if (!keep_text(s, STR(""), &empty) || !xml_stream_read(&s->xml))
        return false;
    if (s->has_uneven_weights)
        diag_warn(s->in->diag,
                  "%s: the samples stand for different times, but each counts as 1; to weigh "
                  "them, give --metric time",
                  s->in->name);
    return damage_report(&s->damage, EXPORT_CURE);
}

static bool read_xctrace(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in};
    bool ok = read_export(&s);
    intern_free(&s.texts);
    intern_free(&s.ids);
    vec_free(&s.elements);
    vec_free(&s.stacks);
    vec_free(&s.frames);
    buf_free(&s.fields);
    return ok;
}

const struct reader xctrace_reader = {.read = read_xctrace};
