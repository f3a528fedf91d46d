#include "symbol/jit_code.h"

#include "base/cursor.h"
#include "base/sort.h"

// node 20 writes freed memory, NULs and all, in place of some scripts' names. Such a name reaches
// to the next entry, which starts with an address in the code.
static struct str take_v8_name(const struct jit_code *code, struct cursor *c) {
    struct str all = c->rest;
    struct cursor scan = *c;
    cursor_text(&scan);
    while (scan.rest.len) {
        struct cursor next = scan;
        uint64_t offset = cursor_u64(&next) - code->lines->base;
        if (offset <= code->end - code->start) {
            *c = scan;
            return str_upto(all, all.len - scan.rest.len - 1);
        }
        cursor_text(&scan);
    }
    return cursor_text(c);
}

static int compare_lines(const void *left, const void *right) {
    const struct jit_line *a = left;
    const struct jit_line *b = right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return COMPARE(a->order, b->order);
}

static bool decode_lines(const struct jit_code *code) {
    struct jit_lines *lines = code->lines;
    struct cursor c = cursor_over(lines->encoded);
    struct str file = {0};
    lines->decoded.len = 0;
    for (uint64_t left = lines->count; left > 0; left--) {
        struct jit_line entry = {.order = lines->decoded.len};
        entry.offset = cursor_u64(&c) - lines->base;
        entry.line = cursor_u32(&c);
        cursor_u32(&c); // This is the column.
        bool may_hold_nul = lines->from_v8 && left > 1;
        struct str name = may_hold_nul ? take_v8_name(code, &c) : cursor_text(&c);
        if (c.overrun)
            break;
        bool is_same_file = str_is(name, "\xff");
        if (!is_same_file)
            file = name;
        entry.file = entry.line ? file : STR("");
        if (!vec_push(&lines->decoded, entry))
            return false;
    }
    vec_sort(&lines->decoded, compare_lines);
    lines->encoded = STR("");
    lines->count = 0;
    return true;
}

bool jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame) {
    const struct jit_lines *lines = code->lines;
    if (!lines)
        return true;
    if (lines->count && !decode_lines(code))
        return false;
    size_t after = vec_count_at_most(&lines->decoded, address - code->start);
    if (!after)
        return true;
    frame->file = lines->decoded.at[after - 1].file;
    frame->line = lines->decoded.at[after - 1].line;
    return true;
}

// Returns false unless the line is START SIZE NAME.
static bool parse_map_line(struct str line, struct jit_code *code) {
    if (!str_to_hex(str_word(&line), &code->start))
        return false;
    uint64_t size;
    if (!str_to_hex(str_word(&line), &size))
        return false;
    code->end = code->start + size;
    code->name = str_trim(line);
    return code->name.len > 0;
}

static bool add_map_line(struct jit_table *table, struct damage *damage, struct str line) {
    if (!str_trim(line).len)
        return true;
    struct jit_code code = {0};
    if (!parse_map_line(line, &code))
        return damage_note(damage, damage->in->line, "the line is not START SIZE NAME");
    damage->good++;
    code.name.ptr = arena_copy(&table->text, code.name);
    if (!code.name.ptr)
        return false;
    return vec_push(&table->codes, code);
}

bool jit_read_map(struct jit_table *table, struct input *in) {
    struct damage damage = {.in = in};
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!add_map_line(table, &damage, line))
            return false;
    if (in->failed)
        return false;
    return damage_report(&damage, "this is no perf map; remove it");
}

void jit_table_free(struct jit_table *table) {
    for (size_t i = 0; i < table->lines.len; i++) {
        vec_free(&table->lines.at[i]->decoded);
        free(table->lines.at[i]);
    }
    vec_free(&table->lines);
    vec_free(&table->codes);
    vec_free(&table->edges);
    vec_free(&table->nodes);
    vec_free(&table->listed);
    arena_free(&table->text);
}
