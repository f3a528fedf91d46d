// Each part is compressed by itself, so that threads can share the work.
#include "model/packed.h"

#include "base/base64.h"
#include "base/deflate.h"
#include "base/pipeline.h"

enum { ROWS_PER_PART = 8192, BYTES_PER_PART = 1 << 20, LONGEST_ID = 5 };

struct shared {
    const struct tree *tree;
    struct output *out;
    id_vec numbers; // by name: its place among the used names, in bytewise order
    weight_t step;  // divides every weight
    size_t next_row;
};

struct worker {
    size_t start, end;
    struct buf bytes, deflated, text;
};

static void add_varint(struct buf *out, uweight_t value) {
    for (; value >= 0x80; value >>= 7)
        buf_char(out, (char)(value | 0x80));
    buf_char(out, (char)value);
}

static void add_text(struct buf *out, struct str text) {
    add_varint(out, text.len);
    buf_add(out, text);
}

// 64-bit division is several times faster, and nearly always enough.
static uweight_t divide(uweight_t a, uweight_t b) {
    return (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b;
}

static void add_weight(struct buf *out, weight_t weight, weight_t step) {
    add_varint(out, divide((uweight_t)weight_abs(weight), (uweight_t)step) << 1 | (weight < 0));
}

static weight_t common_divisor(weight_t a, weight_t b) {
    while (b) {
        weight_t rest = a - b * (weight_t)divide((uweight_t)a, (uweight_t)b);
        a = b;
        b = rest;
    }
    return a;
}

static bool wrap_parts(struct worker *w) {
    w->text.len = 0;
    for (struct str rest = buf_str(&w->bytes); rest.len; rest = str_from(rest, BYTES_PER_PART)) {
        if (!deflate_whole(&w->deflated, str_upto(rest, BYTES_PER_PART)))
            return false;
        buf_text(&w->text, PACKED_PART_OPENING);
        base64_encode(&w->text, buf_str(&w->deflated));
        buf_text(&w->text, PACKED_PART_CLOSING "\n");
    }
    return !w->bytes.failed && !w->text.failed;
}

static void add_row(struct buf *out, const struct shared *s, size_t index) {
    const struct row *row = tree_row(s->tree, index);
    size_t shared = s->tree->shared.at[index];
    add_varint(out, shared);
    add_varint(out, row->stack.depth - shared);
    if (!buf_reserve(out, LONGEST_ID * (row->stack.depth - shared)))
        return;
    char *to = out->ptr + out->len;
    for (size_t i = shared; i < row->stack.depth; i++) {
        uint32_t number = s->numbers.at[row->stack.frames[i]];
        for (; number >= 0x80; number >>= 7)
            *to++ = (char)(number | 0x80);
        *to++ = (char)number;
    }
    out->len = (size_t)(to - out->ptr);
    struct sides sides = row_sides(s->tree->profile, row);
    if (profile_is_diff(s->tree->profile))
        add_weight(out, sides.before, s->step);
    add_weight(out, sides.after, s->step);
}

static bool take_rows(void *shared, void *worker) {
    struct shared *s = shared;
    struct worker *w = worker;
    w->start = s->next_row;
    w->end = s->next_row = MIN(s->next_row + ROWS_PER_PART, s->tree->order.len);
    return w->start < w->end;
}

static bool pack_rows(const void *shared, void *worker) {
    const struct shared *s = shared;
    struct worker *w = worker;
    w->bytes.len = 0;
    for (size_t i = w->start; i < w->end; i++) {
        tree_prefetch(s->tree, i);
        add_row(&w->bytes, s, i);
    }
    return wrap_parts(w);
}

static bool write_parts(void *shared, void *worker) {
    return output_write(((struct shared *)shared)->out, buf_str(&((struct worker *)worker)->text));
}

static void release_worker(void *worker) {
    struct worker *w = worker;
    buf_free(&w->bytes);
    buf_free(&w->deflated);
    buf_free(&w->text);
}

struct named {
    struct str name;
    uint32_t id;
};

static int compare_names(const void *a, const void *b) {
    return str_compare(((const struct named *)a)->name, ((const struct named *)b)->name);
}

// Marks the used names in `numbers`, and finds the step.
static bool survey(struct shared *s) {
    const struct profile *profile = s->tree->profile;
    if (!vec_extend(&s->numbers, intern_count(&profile->names)))
        return false;
    for (size_t i = 0; i < s->tree->order.len; i++) {
        tree_prefetch(s->tree, i);
        const struct row *row = tree_row(s->tree, i);
        for (size_t depth = s->tree->shared.at[i]; depth < row->stack.depth; depth++)
            s->numbers.at[row->stack.frames[depth]] = 1;
        struct sides sides = row_sides(profile, row);
        s->step = common_divisor(weight_abs(sides.after), s->step);
        if (sides.before)
            s->step = common_divisor(weight_abs(sides.before), s->step);
    }
    s->step = MAX(s->step, 1);
    return true;
}

static bool add_head(struct buf *out, struct shared *s, const uint32_t *colors) {
    const struct profile *profile = s->tree->profile;
    VEC(struct named) used = {0};
    if (!vec_reserve(&used, s->numbers.len))
        return false;
    for (uint32_t id = 0; id < s->numbers.len; id++)
        if (s->numbers.at[id])
            used.at[used.len++] = (struct named){profile_name(profile, id), id};
    vec_sort(&used, compare_names);
    add_varint(out, (profile_is_diff(profile) ? PACKED_DIFF : 0) |
                        (profile->unmerged ? PACKED_ORDERED : 0));
    add_varint(out, (uweight_t)s->step);
    add_text(out, str_of(profile->header.unit));
    add_varint(out, used.len);
    for (uint32_t number = 0; number < used.len; number++) {
        s->numbers.at[used.at[number].id] = number;
        add_text(out, used.at[number].name);
        add_varint(out, colors[used.at[number].id]);
    }
    add_varint(out, s->tree->order.len);
    vec_free(&used);
    return true;
}

bool packed_write(const struct tree *tree, const uint32_t *colors, int threads,
                  struct output *out) {
    static const struct pipeline pipeline = {sizeof(struct worker), take_rows, pack_rows,
                                             write_parts, release_worker};
    struct shared s = {.tree = tree, .out = out};
    struct worker head = {0};
    buf_printf(&out->buf, PACKED_OPENING "%d\">\n", PACKED_VERSION);
    bool ok = survey(&s) && add_head(&head.bytes, &s, colors) && wrap_parts(&head) &&
              write_parts(&s, &head) && pipeline_run(&pipeline, &s, threads);
    buf_text(&out->buf, PACKED_CLOSING "\n");
    release_worker(&head);
    vec_free(&s.numbers);
    return ok;
}
