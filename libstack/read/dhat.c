// The JSON of valgrind's DHAT, which Rust's dhat crate writes too. Each program point in `pps` has
// some figures, and a stack from the leaf as indexes into `ftbl`, the table of frames.
#include "read/json_document.h"
#include "read/reader.h"
#include "read/valgrind_frame.h"
#include "symbol/tidy.h"

enum { VERSION, MODE, HAS_LIFETIMES, HAS_ACCESSES, POINTS, OLD_POINTS, FRAMES, KEYS };
static const char *const keys[KEYS] = {
    "dhatFileVersion", "mode", "bklt", "bkacc", "pps", "aps", "ftbl"};

// A point's stack, and then its figures in the order of heap_metrics.
enum { POINT_STACK, POINT_FIGURES, POINT_KEYS = 11, MOST_FIGURES = POINT_KEYS - POINT_FIGURES };
static const char *const point_keys[POINT_KEYS] = {"fs",  "tb", "tbk", "gb", "gbk", "eb",
                                                   "ebk", "mb", "mbk", "rb", "wb"};

// How many figures there are in every file, and in one that follows the lifetimes of blocks.
enum { TOTAL_FIGURES = 2, LIFETIME_FIGURES = 8 };

struct figure {
    const char *name;
    const char *unit;
};

static const struct figure heap_metrics[MOST_FIGURES] = {
    {"allocated", "bytes"}, {"allocations", "allocations"},
    {"peak", "bytes"},      {"peak-blocks", "allocations"},
    {"leaked", "bytes"},    {"leaked-blocks", "allocations"},
    {"max", "bytes"},       {"max-blocks", "allocations"},
    {"read", "bytes"},      {"written", "bytes"},
};
static const struct figure copy_metrics[] = {{"copied", "bytes"}, {"copies", "copies"}};
static const struct figure ad_hoc_metrics[] = {{"units", "units"}, {"events", "events"}};

struct state {
    struct json_document *doc;
    id_vec frames; // the collector's id for each entry of the table
    uint32_t metrics[MOST_FIGURES];
    struct metric_set set;
    struct buf text;
    struct buf name;
    id_vec stack;
};

// Returns the collector's id for text such as "0x109173: heavy (mem.c:5)", or NO_ID on failure.
static uint32_t frame_of(struct state *s, struct str text) {
    bool has_address = str_eat(&text, "0x");
    uint64_t address = 0;
    if (has_address) {
        address = str_take_hex(&text);
        str_eat(&text, ": ");
    }
    struct frame frame = valgrind_parse_frame(text);
    frame.address = address;
    if (has_address)
        frame.flags = FRAME_HAS_ADDRESS;
    s->name.len = 0;
    symbol_tidy(&s->name, frame.function);
    if (s->name.failed || s->text.failed)
        return NO_ID;
    frame.function = buf_str(&s->name);
    return collector_frame(s->doc->collector, &frame);
}

static bool read_frames(struct state *s) {
    struct json table = json_inside(s->doc->members[FRAMES], '[');
    if (table.status)
        return json_refuse(s->doc, "this has no table of frames, so it is not DHAT's JSON");
    struct str raw;
    while (json_element(&table, &raw)) {
        uint32_t id = frame_of(s, json_text(raw, &s->text));
        if (id == NO_ID || !vec_push(&s->frames, id))
            return false;
    }
    return true;
}

static bool declare_metrics(struct state *s) {
    const struct str *members = s->doc->members;
    // Version 1 has no modes, and always has every figure.
    bool has_all = str_is(members[VERSION], "1");
    if (!has_all && !str_is(members[VERSION], "2"))
        return json_refuse(s->doc, "only versions 1 and 2 of DHAT's JSON can be read; open this "
                                   "with valgrind's dh_view.html");
    struct str mode = json_text(members[MODE], &s->text);
    const struct figure *figures = heap_metrics;
    s->set = (struct metric_set){.metrics = s->metrics, .count = TOTAL_FIGURES};
    if (str_ends(mode, "copy"))
        figures = copy_metrics;
    else if (str_ends(mode, "ad-hoc"))
        figures = ad_hoc_metrics;
    else if (!has_all && !str_ends(mode, "heap"))
        return json_refuse(s->doc, "DHAT's mode must be heap, copy or ad-hoc");
    else if (has_all || str_is(members[HAS_ACCESSES], "true"))
        s->set.count = MOST_FIGURES;
    else if (str_is(members[HAS_LIFETIMES], "true"))
        s->set.count = LIFETIME_FIGURES;

    for (size_t i = 0; i < s->set.count; i++) {
        struct metric_spec spec = {.name = str_of(figures[i].name),
                                   .unit = str_of(figures[i].unit)};
        s->metrics[i] = collector_metric(s->doc->collector, &spec);
        if (s->metrics[i] == NO_ID)
            return false;
    }
    return true;
}

static bool read_point(struct state *s, struct str point) {
    struct str members[POINT_KEYS];
    struct json object = json_over(point);
    json_pick(&object, point_keys, POINT_KEYS, members);
    weight_t values[MOST_FIGURES];
    for (size_t i = 0; i < s->set.count; i++) {
        uint64_t value;
        if (!str_to_u64(members[POINT_FIGURES + i], &value))
            return json_note_damage(s->doc, point, "a program point lacks one of its figures");
        values[i] = value * WEIGHT_ONE;
    }

    struct json indexes = json_inside(members[POINT_STACK], '[');
    if (indexes.status)
        return json_note_damage(s->doc, point, "a program point lacks its stack");
    s->stack.len = 0;
    struct str raw;
    while (json_element(&indexes, &raw)) {
        uint64_t index;
        if (!str_to_u64(raw, &index) || index >= s->frames.len)
            return json_note_damage(s->doc, raw, "a stack has a frame that the table lacks");
        if (!vec_push(&s->stack, s->frames.at[index]))
            return false;
    }
    ids_reverse(s->stack.at, s->stack.len);
    s->doc->damage.good++;
    struct event event = {.stack = stack_of(&s->stack)};
    return collector_add_values(s->doc->collector, &s->set, values, &event);
}

static bool read_points(struct state *s) {
    struct json points = json_inside(s->doc->members[POINTS], '[');
    if (points.status)
        points = json_inside(s->doc->members[OLD_POINTS], '[');
    if (points.status)
        return json_refuse(s->doc, "this has no program points, so it is not DHAT's JSON");
    collector_note_merged(s->doc->collector, "DHAT");
    struct str point;
    while (json_element(&points, &point)) {
        if (!read_point(s, point))
            return false;
    }
    return true;
}

static bool read_document(struct json_document *doc) {
    struct state s = {.doc = doc};
    bool ok = declare_metrics(&s) && read_frames(&s) && read_points(&s);
    vec_free(&s.frames);
    vec_free(&s.stack);
    buf_free(&s.text);
    buf_free(&s.name);
    return ok;
}

static bool read_dhat(struct input *in, struct collector *collector) {
    static const struct json_format format = {keys, KEYS, read_document};
    return json_read_documents(in, collector, &format);
}

const struct reader dhat_reader = {.read = read_dhat};
