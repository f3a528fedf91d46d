// Each part is compressed by itself, so that threads can share the work.
#include "model/packed.h"

#include "base/base64.h"
#include "base/deflate.h"
#include "base/pipeline.h"
#include "model/packed_bytes.h"
#include "model/packed_sections.h"

// Parts are small enough to keep all threads busy to the end.
enum { ROWS_PER_PART = 8192, SLICE_SIZE = PACKED_PART_SIZE / 8 };
// The bytes that a name's number may take.
enum { LONGEST_ID = 5 };

// What all threads share.
struct packer {
    const struct tree *tree;
    const struct packed_contents *contents;
    struct output *out;
    int threads;
    id_vec numbers;      // by name: its place among the used names, in bytewise order
    weight_t step;       // divides every weight
    size_t next_row;     // the first that no worker has taken
    struct buf sections; // all that follows the rows
    struct str untaken;  // the part of that which no worker has taken
};

struct worker {
    size_t start;        // the first of its rows
    size_t end;          // the row after its last
    struct str slice;    // or else its part of the sections
    struct buf bytes;    // those rows, packed, or that slice
    struct buf deflated; // one part of the bytes
    struct buf text;     // the elements of all parts
};

// Turns a worker's bytes into its text.
static bool wrap_parts(struct worker *w) {
    w->text.len = 0;
    for (struct str rest = buf_str(&w->bytes); rest.len; rest = str_from(rest, PACKED_PART_SIZE)) {
        if (!deflate_whole(&w->deflated, str_upto(rest, PACKED_PART_SIZE)))
            return false;
        buf_text(&w->text, PACKED_PART_OPENING);
        base64_encode(&w->text, buf_str(&w->deflated));
        buf_text(&w->text, PACKED_PART_CLOSING "\n");
    }
    return !w->bytes.failed && !w->text.failed;
}

static void add_row(struct buf *out, const struct packer *packer, size_t index) {
    const struct row *row = tree_row(packer->tree, index);
    size_t shared = packer->tree->shared.at[index];
    pack_number(out, shared);
    pack_number(out, row->stack.depth - shared);
    if (!buf_reserve(out, LONGEST_ID * (row->stack.depth - shared)))
        return;
    // This is pack_number without its checks for room, which most of the time would go to.
    char *to = out->ptr + out->len;
    for (size_t i = shared; i < row->stack.depth; i++) {
        uint32_t number = packer->numbers.at[stored_frame(row->stack, i)];
        for (; number >= PACKED_MORE; number >>= PACKED_DIGIT_BITS)
            *to++ = (char)(number | PACKED_MORE);
        *to++ = (char)number;
    }
    out->len = (size_t)(to - out->ptr);
    struct sides sides = row_sides(packer->tree->profile, row);
    if (profile_is_diff(packer->tree->profile))
        pack_signed(out, sides.before, packer->step);
    pack_signed(out, sides.after, packer->step);
}

static bool take_rows(void *shared, void *worker) {
    struct packer *packer = shared;
    struct worker *w = worker;
    w->start = packer->next_row;
    w->end = MIN(w->start + ROWS_PER_PART, packer->tree->order.len);
    packer->next_row = w->end;
    return w->start < w->end;
}

static bool pack_rows(const void *shared, void *worker) {
    const struct packer *packer = shared;
    struct worker *w = worker;
    w->bytes.len = 0;
    for (size_t i = w->start; i < w->end; i++) {
        tree_prefetch(packer->tree, i);
        add_row(&w->bytes, packer, i);
    }
    return wrap_parts(w);
}

static bool take_slice(void *shared, void *worker) {
    struct packer *packer = shared;
    struct worker *w = worker;
    w->slice = str_upto(packer->untaken, SLICE_SIZE);
    packer->untaken = str_from(packer->untaken, SLICE_SIZE);
    return w->slice.len > 0;
}

static bool pack_slice(const void *shared, void *worker) {
    (void)shared;
    struct worker *w = worker;
    buf_set(&w->bytes, w->slice);
    return wrap_parts(w);
}

static bool write_parts(void *shared, void *worker) {
    struct packer *packer = shared;
    struct worker *w = worker;
    return output_write(packer->out, buf_str(&w->text));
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

static int compare_names(const void *left, const void *right) {
    const struct named *a = left;
    const struct named *b = right;
    return str_compare(a->name, b->name);
}

static unsigned flags_of(const struct packer *packer) {
    const struct profile *profile = packer->tree->profile;
    unsigned flags = 0;
    if (profile_is_diff(profile))
        flags |= PACKED_DIFF;
    if (profile->unmerged || packer->contents->is_chart)
        flags |= PACKED_ORDERED;
    return flags;
}

// Marks the used names in `numbers`, and finds the step.
static bool survey(struct packer *packer) {
    const struct profile *profile = packer->tree->profile;
    if (!vec_extend(&packer->numbers, intern_count(&profile->names)))
        return false;
    for (size_t i = 0; i < packer->tree->order.len; i++) {
        tree_prefetch(packer->tree, i);
        const struct row *row = tree_row(packer->tree, i);
        for (size_t depth = packer->tree->shared.at[i]; depth < row->stack.depth; depth++)
            packer->numbers.at[stored_frame(row->stack, depth)] = 1;
        struct sides sides = row_sides(profile, row);
        packer->step = packed_common_step(packer->step, sides.after);
        if (sides.before)
            packer->step = packed_common_step(packer->step, sides.before);
    }
    packer->step = packed_sections_step(packer->contents, packer->step);
    packer->step = MAX(packer->step, 1);
    return true;
}

// Appends all that comes before the rows, and gives each used name its number.
static bool add_head(struct buf *out, struct packer *packer) {
    const struct profile *profile = packer->tree->profile;
    VEC(struct named) used = {0};
    if (!vec_reserve(&used, packer->numbers.len))
        return false;
    for (uint32_t id = 0; id < packer->numbers.len; id++)
        if (packer->numbers.at[id])
            used.at[used.len++] = (struct named){profile_name(profile, id), id};
    vec_sort(&used, compare_names);
    pack_number(out, flags_of(packer));
    pack_number(out, (uweight_t)packer->step);
    pack_text(out, str_of(profile->header.unit));
    pack_number(out, used.len);
    for (uint32_t number = 0; number < used.len; number++) {
        packer->numbers.at[used.at[number].id] = number;
        pack_text(out, used.at[number].name);
        pack_number(out, packer->contents->colors[used.at[number].id]);
    }
    pack_number(out, packer->tree->order.len);
    vec_free(&used);
    return true;
}

static bool prepare_sections(void *shared) {
    struct packer *packer = shared;
    struct packed_context context = {packer->tree, packer->contents, packer->step};
    return packed_add_sections(&packer->sections, &context);
}

static bool write_rows(void *shared) {
    static const struct pipeline rows = {.worker_size = sizeof(struct worker),
                                         .take = take_rows,
                                         .work = pack_rows,
                                         .commit = write_parts,
                                         .release = release_worker};
    struct packer *packer = shared;
    struct worker head = {0};
    bool ok = add_head(&head.bytes, packer) && wrap_parts(&head) && write_parts(packer, &head);
    release_worker(&head);
    return ok && pipeline_run(&rows, packer, packer->threads);
}

static bool write_rows_and_sections(struct packer *packer) {
    static const struct pipeline slices = {.worker_size = sizeof(struct worker),
                                           .take = take_slice,
                                           .work = pack_slice,
                                           .commit = write_parts,
                                           .release = release_worker};
    if (!packed_has_sections(packer->contents))
        return write_rows(packer);
    if (!run_both(write_rows, packer, prepare_sections, packer, packer->threads))
        return false;
    packer->untaken = buf_str(&packer->sections);
    return pipeline_run(&slices, packer, packer->threads);
}

bool packed_write(const struct tree *tree, const struct packed_contents *contents, int threads,
                  struct output *out) {
    assert(!tree->from_leaf);
    assert(tree->order.len == tree->profile->rows.len);
    struct packer packer = {.tree = tree, .contents = contents, .out = out, .threads = threads};
    int version = packed_has_sections(contents) ? PACKED_WITH_SECTIONS : PACKED_ROWS_ONLY;
    buf_printf(&out->buf, PACKED_OPENING "%d\">\n", version);
    bool ok = survey(&packer) && write_rows_and_sections(&packer);
    buf_text(&out->buf, PACKED_CLOSING "\n");
    vec_free(&packer.numbers);
    buf_free(&packer.sections);
    return ok;
}
