#include "model/profile.h"

#include "base/scan.h"

size_t stack_common_depth(struct stack a, struct stack b) {
    return scan_common_prefix(stack_key(a), stack_key(b)) / sizeof *a.frames;
}

static bool is_plain_name_byte(char c) {
    return c != ';' && c != '\t' && c != '\n' && c != '\r';
}

uint32_t name_intern(struct intern *names, struct str name) {
    uint32_t known = name.len ? intern_find(names, name) : NO_ID;
    if (known != NO_ID)
        return known;
    if (str_all(name, is_plain_name_byte))
        return intern_add(names, name);
    if (!name.len)
        return intern_add(names, STR(NO_STACK_NAME));
    struct buf clean = {0};
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        buf_char(&clean, (char)(is_plain_name_byte(c) ? c : c == ';' ? ':' : ' '));
    }
    uint32_t id = clean.failed ? NO_ID : intern_add(names, buf_str(&clean));
    buf_free(&clean);
    return id;
}

struct str name_without_mark(struct str name) {
    struct str mark = str_from(name, name.len - MIN(name.len, strlen("_[k]")));
    bool marked = name.len > mark.len && str_starts(mark, "_[") && is_one_of(mark.ptr[2], "kjiw") &&
                  mark.ptr[3] == ']';
    return marked ? str_upto(name, name.len - mark.len) : name;
}

bool name_push(struct intern *names, id_vec *frames, struct str name) {
    uint32_t id = name_intern(names, name);
    return id != NO_ID && vec_push(frames, id);
}

static bool profile_add_hashed(struct profile *profile, struct stack stack, uint32_t hash,
                               weight_t weight, weight_t before) {
    uint32_t id = intern_add_hashed(&profile->stacks, stack_key(stack), hash);
    if (id == NO_ID)
        return false;
    if (profile->unmerged || id == profile->rows.len)
        return vec_push(
            &profile->rows,
            (struct row){stack_from_key(intern_key(&profile->stacks, id)), weight, before});
    weight_add(&profile->rows.at[id].weight, weight);
    weight_add(&profile->rows.at[id].before, before);
    return true;
}

// `frames` moves past those of the rows.
static bool add_batch(struct profile *profile, struct row *rows, size_t count,
                      const uint32_t **frames) {
    uint32_t hashes[INTERN_BATCH] = {0};
    for (size_t i = 0; i < count; *frames += rows[i++].stack.depth) {
        rows[i].stack.frames = *frames;
        hashes[i] = intern_hash(stack_key(rows[i].stack));
    }
    intern_prefetch(&profile->stacks, hashes, count);
    for (size_t i = 0; i < count; i++)
        if (!profile_add_hashed(profile, rows[i].stack, hashes[i], rows[i].weight, rows[i].before))
            return false;
    return true;
}

bool profile_add_queue(struct profile *profile, struct row_queue *queue) {
    const uint32_t *frames = queue->frames.at;
    size_t count = queue->rows.len;
    queue->rows.len = queue->frames.len = 0;
    for (size_t first = 0; first < count; first += INTERN_BATCH)
        if (!add_batch(profile, queue->rows.at + first, MIN(INTERN_BATCH, count - first), &frames))
            return false;
    return true;
}

bool profile_flush(struct profile *profile) {
    return profile_add_queue(profile, &profile->queue);
}

bool profile_queue(struct profile *profile, struct stack stack, weight_t weight, weight_t before) {
    struct row_queue *queue = &profile->queue;
    if (!(stack.depth ? ids_append(&queue->frames, stack.frames, stack.depth)
                      : name_push(&profile->names, &queue->frames, STR(NO_STACK_NAME))) ||
        !vec_push(&queue->rows, (struct row){{NULL, MAX(stack.depth, 1)}, weight, before}))
        return false;
    return queue->rows.len < INTERN_BATCH || profile->keeps_queue || profile_flush(profile);
}

void row_queue_free(struct row_queue *queue) {
    vec_free(&queue->rows);
    vec_free(&queue->frames);
}

bool profile_set_unit(struct profile *profile, struct str unit, const char *place,
                      struct diag *diag) {
    if (!unit.len)
        return true;
    if (!profile->unit)
        return (profile->unit = strndup(unit.ptr, unit.len)) != NULL;
    return str_is(unit, profile->unit) ||
           diag_fail(diag,
                     "%s: the unit is %.*s here, but %s elsewhere; convert one side first, as in: "
                     "stackweight --by 'weight / 1000' --unit ms",
                     place, STR_ARG(unit), profile->unit);
}

bool profile_restack(struct profile *profile, restack_fn *restack, void *context) {
    struct profile old = {.stacks = profile->stacks, .rows = profile->rows};
    profile->stacks = (struct intern){0};
    memset(&profile->rows, 0, sizeof profile->rows);
    id_vec frames = {0};
    bool ok = vec_reserve(&profile->rows, old.rows.len);
    for (size_t i = 0; ok && i < old.rows.len; i++) {
        const struct row *row = &old.rows.at[i];
        bool keep = true;
        frames.len = 0;
        ok = ids_append(&frames, row->stack.frames, row->stack.depth) &&
             restack(context, row, &frames, &keep) &&
             (!keep || profile_queue(profile, stack_of(&frames), row->weight, row->before));
    }
    vec_free(&frames);
    profile_free(&old);
    return ok && profile_flush(profile);
}

#define OVERFLOW_TEXT                                                                              \
    " overflows " WEIGHT_LIMIT_TEXT "; use a larger unit, as in: stackweight --by 'weight / 1000'"

bool profile_check_rows(const struct profile *profile, struct diag *diag) {
    vec_each (row, &profile->rows)
        if (!weight_fits(row->weight) || !weight_fits(row->before))
            return diag_fail(diag, "the sum for a stack that ends in %.200s" OVERFLOW_TEXT,
                             profile_name(profile, stack_leaf(row->stack)).ptr);
    return true;
}

bool profile_total(const struct profile *profile, struct row *total, struct diag *diag) {
    if (!profile_check_rows(profile, diag))
        return false;
    *total = (struct row){0};
    vec_each (row, &profile->rows) {
        weight_add(&total->weight, row->weight);
        weight_add(&total->before, row->before);
    }
    return (weight_fits(total->weight) && weight_fits(total->before)) ||
           diag_fail(diag, "the sum of all stacks" OVERFLOW_TEXT);
}

// The first bytes of gzip and zstd data, and byte-order marks.
static bool starts_like_encoding(struct str name) {
    static const char *const marks[] = {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xef\xbb\xbf", "\xff\xfe",
                                        "\xfe\xff"};
    // Nearly all names have ASCII here, and none of the marks does.
    if ((uint8_t)str_at(name, 1) < 0x80)
        return false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (str_starts(name, marks[i]))
            return true;
    return false;
}

// Readers take a leading "# " for a comment, drop leading blanks and undo encodings, but they
// skip a leading ';'.
static bool needs_guard(struct str root, size_t depth) {
    bool like_comment = str_starts(root, "# ") || (depth == 1 && str_is(root, "#"));
    return like_comment || is_blank(str_at(root, 0)) || starts_like_encoding(root);
}

void stack_format(struct buf *out, const struct intern *names, struct stack stack) {
    if (!stack.depth)
        return;
    if (needs_guard(intern_key(names, stack.frames[0]), stack.depth))
        buf_char(out, ';');
    for (size_t i = 0; i < stack.depth; i++) {
        struct str name = intern_key(names, stack.frames[i]);
        if (!buf_reserve(out, name.len + 1))
            return;
        memcpy(out->ptr + out->len, name.ptr, name.len);
        out->len += name.len;
        out->ptr[out->len++] = ';';
    }
    out->len--;
}

void profile_free(struct profile *profile) {
    intern_free(&profile->names);
    intern_free(&profile->stacks);
    vec_free(&profile->rows);
    row_queue_free(&profile->queue);
    free(profile->unit);
    *profile = (struct profile){0};
}
