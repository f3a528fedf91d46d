#include "symbol/jit_code.h"

#include "base/cursor.h"
#include "base/sort.h"

static int compare_codes(const void *left, const void *right) {
    const struct jit_code *a = left;
    const struct jit_code *b = right;
    return COMPARE(a->start, b->start);
}

void jit_table_finish(struct jit_table *table) {
    for (size_t i = 0; i < table->codes.len; i++)
        table->codes.at[i].order = i;
    vec_sort(&table->codes, compare_codes);
    uint64_t reach = 0;
    vec_each (code, &table->codes) {
        reach = MAX(reach, code->end);
        code->reach = reach;
    }
}

// `other` may be NULL.
static bool is_newer(const struct jit_code *code, const struct jit_code *other) {
    if (!other)
        return true;
    if (code->time != other->time)
        return code->time > other->time;
    return code->order > other->order;
}

struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time) {
    struct jit_match match = {0};
    struct str previous_name = {0};
    for (size_t after = vec_count_at_most(&table->codes, address); after > 0; after--) {
        const struct jit_code *code = &table->codes.at[after - 1];
        if (code->reach <= address)
            break;
        if (code->end <= address)
            continue;
        if (match.ever && !str_eq(previous_name, code->name))
            match.ambiguous = true;
        match.ever = true;
        previous_name = code->name;
        if (code->time <= time && is_newer(code, match.code))
            match.code = code;
    }
    return match;
}

// node 20 writes freed memory, NULs and all, in place of some scripts' names. Such a name reaches
// to the next entry, which starts with an address in the code.
static struct str take_v8_name(const struct jit_code *code, struct cursor *c) {
    struct str all = c->rest;
    struct cursor scan = *c;
    cursor_text(&scan);
    while (scan.rest.len) {
        struct cursor next = scan;
        uint64_t offset = cursor_u64(&next) - code->lines_base;
        if (offset <= code->end - code->start) {
            *c = scan;
            return str_upto(all, all.len - scan.rest.len - 1);
        }
        cursor_text(&scan);
    }
    return cursor_text(c);
}

void jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame) {
    struct cursor c = cursor_over(code->lines);
    struct str file = {0};
    uint64_t nearest = 0;
    for (uint64_t left = code->line_count; left > 0; left--) {
        uint64_t offset = cursor_u64(&c) - code->lines_base;
        uint32_t line = cursor_u32(&c);
        cursor_u32(&c); // This is the column.
        bool may_hold_nul = code->from_v8 && left > 1;
        struct str name = may_hold_nul ? take_v8_name(code, &c) : cursor_text(&c);
        if (c.overrun)
            return;
        bool is_same_file = str_is(name, "\xff");
        if (!is_same_file)
            file = name;
        if (offset > address - code->start || offset < nearest)
            continue;
        nearest = offset;
        frame->file = line ? file : STR("");
        frame->line = line;
    }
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
    vec_free(&table->codes);
    arena_free(&table->text);
}
