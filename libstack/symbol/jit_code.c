#include "symbol/jit_code.h"

#include "base/cursor.h"
#include "base/sort.h"

static int compare_codes(const void *a, const void *b) {
    return COMPARE(((const struct jit_code *)a)->start, ((const struct jit_code *)b)->start);
}

void jit_table_finish(struct jit_table *table) {
    for (size_t i = 0; i < table->codes.len; i++)
        table->codes.at[i].order = i;
    vec_sort(&table->codes, compare_codes);
    uint64_t reach = 0;
    vec_each (code, &table->codes)
        code->reach = reach = MAX(reach, code->end);
}

struct jit_match jit_table_find(const struct jit_table *table, uint64_t address, uint64_t time) {
    struct jit_match match = {0};
    struct str name = {0};
    for (size_t i = vec_count_at_most(&table->codes, address);
         i-- && table->codes.at[i].reach > address;) {
        const struct jit_code *code = &table->codes.at[i], *best = match.code;
        if (address >= code->end)
            continue;
        match.ambiguous |= match.ever && !str_eq(name, code->name);
        match.ever = true;
        name = code->name;
        if (code->time <= time && (!best || code->time > best->time ||
                                   (code->time == best->time && code->order > best->order)))
            match.code = code;
    }
    return match;
}

// node 20 writes freed memory, NULs and all, in place of some scripts' names. Such a name reaches
// to the next entry, which starts with an address in the code.
static struct str take_v8_name(const struct jit_code *code, struct cursor *c) {
    struct str all = c->rest;
    for (struct cursor scan = *c; cursor_text(&scan), scan.rest.len;) {
        struct cursor next = scan;
        if (cursor_u64(&next) - code->lines_base <= code->end - code->start) {
            *c = scan;
            return str_upto(all, all.len - scan.rest.len - 1);
        }
    }
    return cursor_text(c);
}

void jit_code_line(const struct jit_code *code, uint64_t address, struct source_frame *frame) {
    struct cursor c = cursor_over(code->lines);
    struct str file = {0};
    for (uint64_t left = code->line_count, nearest = 0; left; left--) {
        uint64_t offset = cursor_u64(&c) - code->lines_base;
        uint32_t line = (uint32_t)cursor_u64(&c); // and a column
        struct str name = code->from_v8 && left > 1 ? take_v8_name(code, &c) : cursor_text(&c);
        if (c.overrun)
            return;
        if (!str_is(name, "\xff"))
            file = name; // else the same as before
        if (offset > address - code->start || offset < nearest)
            continue;
        nearest = offset;
        frame->file = line ? file : STR("");
        frame->line = line;
    }
}

// START SIZE NAME
static bool add_map_line(struct jit_table *table, struct damage *damage, struct str line) {
    struct jit_code code = {0};
    if (!str_trim(line).len)
        return true;
    if (!str_to_hex(str_word(&line), &code.start) || !str_to_hex(str_word(&line), &code.end) ||
        !(code.name = str_trim(line)).len)
        return damage_note(damage, damage->in->line, "the line is not START SIZE NAME");
    damage->good++;
    code.end += code.start;
    return (code.name.ptr = arena_copy(&table->text, code.name)) && vec_push(&table->codes, code);
}

bool jit_read_map(struct jit_table *table, struct input *in) {
    struct damage damage = {.in = in};
    for (struct str line; input_line(in, &line);)
        if (!add_map_line(table, &damage, line))
            return false;
    return !in->failed && damage_report(&damage, "this is no perf map; remove it");
}

void jit_table_free(struct jit_table *table) {
    vec_free(&table->codes);
    arena_free(&table->text);
}
