// The jitdump format.
#include "base/cursor.h"
#include "base/intern.h"
#include "symbol/jit_code.h"

enum {
    DUMP_MAGIC = 0x4a695444,
    HEADER_SIZE = 40,
    PREFIX_SIZE = 16,
    LARGEST_RECORD = 256 << 20,
    FLAG_CYCLES = 1
};
enum { CODE_LOAD, CODE_MOVE, DEBUG_INFO };

// V8 marks its header so, and adds the size of an ELF header to its debug entries' addresses,
// because that is where perf inject used to put the code.
#define V8_MARK 0xdeadbeefu
enum { V8_LINE_SHIFT = 0x40 };

struct dump {
    struct jit_table *table;
    bool from_v8;
    struct jit_code debug; // the lines for the code that is loaded next
    struct intern indexes;
    id_vec codes; // by index: its latest entry in the table
};

static bool keep(struct dump *d, struct str *text) {
    return (text->ptr = arena_copy(&d->table->text, *text)) != NULL;
}

static bool add_code(struct dump *d, uint64_t index, struct jit_code code) {
    uint32_t id = intern_add(&d->indexes, STR_OBJECT(index));
    if (id == NO_ID || !vec_extend(&d->codes, (size_t)id + 1))
        return false;
    d->codes.at[id] = (uint32_t)d->table->codes.len;
    return vec_push(&d->table->codes, code);
}

static bool add_load(struct dump *d, struct cursor *c, uint64_t time) {
    cursor_array(c, 2, sizeof(uint64_t)); // the thread, and the address again
    uint64_t start = cursor_u64(c), size = cursor_u64(c), index = cursor_u64(c);
    struct jit_code code = d->debug.start == start ? d->debug : (struct jit_code){.start = start};
    d->debug = (struct jit_code){0};
    code.end = start + size;
    code.time = time;
    code.name = cursor_text(c);
    return c->overrun || (keep(d, &code.name) && add_code(d, index, code));
}

static bool add_move(struct dump *d, struct cursor *c, uint64_t time) {
    cursor_array(c, 3, sizeof(uint64_t)); // the thread, the address again, and the old one
    uint64_t start = cursor_u64(c), size = cursor_u64(c), index = cursor_u64(c);
    uint32_t id = intern_find(&d->indexes, STR_OBJECT(index));
    c->overrun |= id >= d->codes.len;
    if (c->overrun || !d->codes.at)
        return true;
    struct jit_code code = d->table->codes.at[d->codes.at[id]];
    code.start = start;
    code.end = start + size;
    code.time = time;
    return add_code(d, index, code);
}

static bool add_record(struct dump *d, struct cursor *c) {
    uint32_t type = (uint32_t)cursor_u64(c); // and the size
    uint64_t time = cursor_u64(c);
    if (type != DEBUG_INFO)
        return type == CODE_LOAD ? add_load(d, c, time) : type != CODE_MOVE || add_move(d, c, time);
    d->debug.start = cursor_u64(c);
    d->debug.lines_base = d->debug.start + (d->from_v8 ? V8_LINE_SHIFT : 0);
    d->debug.from_v8 = d->from_v8;
    d->debug.line_count = cursor_u64(c);
    d->debug.lines = c->rest;
    return keep(d, &d->debug.lines);
}

static bool read_records(struct dump *d, struct input *in, uint64_t place) {
    struct damage damage = {.in = in, .binary = true};
    for (struct str bytes; (bytes = input_peek(in, PREFIX_SIZE)).len;) {
        uint64_t size = cursor_u64(&(struct cursor){bytes, false}) >> 32;
        if (size < PREFIX_SIZE || size > LARGEST_RECORD ||
            (bytes = input_peek(in, size)).len < size)
            return !in->failed &&
                   diag_loss(in->diag,
                             "%s: byte %" PRIu64 ": the jitdump is cut short, as when its process "
                             "is killed; later code has no names",
                             in->name, place);
        struct cursor c = cursor_over(str_upto(bytes, size));
        if (!add_record(d, &c) ||
            (c.overrun &&
             !damage_note(&damage, place,
                          "a record is shorter than its fields, or moves unknown code")))
            return false;
        damage.good += !c.overrun;
        input_consume(in, size);
        place += size;
    }
    return !in->failed && damage_report(&damage, "the jitdump is damaged; record again");
}

bool jit_read_dump(struct jit_table *table, struct input *in) {
    struct cursor c = cursor_over(input_peek(in, HEADER_SIZE));
    uint32_t magic = (uint32_t)cursor_u64(&c), size = (uint32_t)cursor_u64(&c),
             mark = (uint32_t)cursor_u64(&c); // and the version, machine and pid
    cursor_u64(&c);                           // a time, on any clock
    table->counts_cycles = cursor_u64(&c) & FLAG_CYCLES;
    if (c.overrun || magic != DUMP_MAGIC || size < HEADER_SIZE || size > LARGEST_RECORD ||
        input_peek(in, size).len < size)
        return !in->failed && diag_loss(in->diag,
                                        "%s: the jitdump is empty, cut short or in the other byte "
                                        "order; let its process end by itself",
                                        in->name);
    input_consume(in, size);
    struct dump d = {.table = table, .from_v8 = mark == V8_MARK};
    bool ok = read_records(&d, in, size);
    intern_free(&d.indexes);
    vec_free(&d.codes);
    return ok;
}
