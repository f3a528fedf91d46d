#include "read/firefox/stacks.h"

enum { STACK_FRAME, STACK_PREFIX, STACK_PREFIX_OFFSET };

bool firefox_stacks_load(struct firefox_stacks *s, const struct firefox_parts *parts) {
    return firefox_frames_load(&s->frames, parts) &&
           firefox_table_load(&s->table, parts->stacks, "frame prefix prefixOffset") &&
           vec_extend(&s->nodes, 2 * s->table.rows) &&
           vec_extend(&s->spans, 2 * s->frames.frames.rows);
}

// Sets `caller` to a row's prefix, or NO_ID for a root. Returns false if the prefix is not an
// earlier row, which rules out cycles.
static bool find_caller(const struct firefox_stacks *s, uint32_t row, uint32_t *caller) {
    *caller = NO_ID;
    struct str prefix = firefox_cell(&s->table, STACK_PREFIX, row);
    if (prefix.len) {
        *caller = firefox_index(prefix, row);
        return *caller != NO_ID || firefox_is_none(prefix);
    }
    struct str cell = firefox_cell(&s->table, STACK_PREFIX_OFFSET, row);
    uint32_t offset = firefox_index(cell, (size_t)row + 1);
    if (offset == NO_ID)
        return false;
    if (offset)
        *caller = row - offset;
    return true;
}

// Moves `node` from that of a row's caller to the row's own.
static bool add_row(struct firefox_stacks *s, uint32_t row, bool is_return, uint32_t *node) {
    uint32_t frame =
        firefox_index(firefox_cell(&s->table, STACK_FRAME, row), s->frames.frames.rows);
    if (*node == NODE_DAMAGED || !firefox_frame_is_sound(&s->frames, frame)) {
        *node = NODE_DAMAGED;
        return true;
    }
    struct firefox_span *span = &s->spans.at[2 * (size_t)frame + is_return];
    if (!span->is_known) {
        size_t first = s->ids.len;
        if (!firefox_frame_push(&s->frames, frame, is_return, &s->ids))
            return false;
        *span = (struct firefox_span){.is_known = true, .first = first, .end = s->ids.len};
    }
    for (size_t i = span->first; i < span->end; i++) {
        if (s->tree->len == NO_ID)
            return diag_fail(collector_diag(s->frames.symbols->collector),
                             "the profile has too many stacks; record for a shorter time");
        if (!vec_push(s->tree, (struct firefox_node){.parent = *node, .frame = s->ids.at[i]}))
            return false;
        *node = (uint32_t)(s->tree->len - 1);
    }
    return true;
}

// Fills `path` with the rows from a leaf up to the first that is known, and sets `node` to that.
static bool climb(struct firefox_stacks *s, uint32_t row, uint32_t *node) {
    s->path.len = 0;
    while (row != NO_ID) {
        bool is_return = s->has_returns && s->path.len > 0;
        *node = s->nodes.at[2 * (size_t)row + is_return];
        if (*node != NODE_UNSEEN)
            return true;
        if (!vec_push(&s->path, row))
            return false;
        if (!find_caller(s, row, &row)) {
            *node = NODE_DAMAGED;
            return true;
        }
    }
    *node = NODE_EMPTY;
    return true;
}

bool firefox_stacks_find(struct firefox_stacks *s, struct str cell, uint32_t *node) {
    uint32_t leaf = firefox_index(cell, s->table.rows);
    if (leaf == NO_ID) {
        bool has_no_stack = cell.len && firefox_is_none(cell);
        *node = has_no_stack ? NODE_EMPTY : NODE_DAMAGED;
        return true;
    }
    *node = s->nodes.at[2 * (size_t)leaf];
    if (*node != NODE_UNSEEN)
        return true;
    if (!climb(s, leaf, node))
        return false;
    while (s->path.len) {
        uint32_t row = s->path.at[--s->path.len];
        bool is_return = s->has_returns && s->path.len > 0;
        if (!add_row(s, row, is_return, node))
            return false;
        s->nodes.at[2 * (size_t)row + is_return] = *node;
    }
    return true;
}

void firefox_stacks_free(struct firefox_stacks *s) {
    firefox_frames_free(&s->frames);
    firefox_table_free(&s->table);
    vec_free(&s->nodes);
    vec_free(&s->spans);
    vec_free(&s->ids);
    vec_free(&s->path);
}
