// The jitdump format.
#include "base/cursor.h"

#include "base/intern.h"
#include "symbol/jit_code.h"
#include <assert.h>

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

// The state of reading one jitdump.
struct dump {
    struct jit_table *table;
    struct damage damage;
    uint64_t record_end;   // This is the offset in the file after the record being read.
    struct jit_code debug; // This holds the lines for the code that is loaded next.
    struct intern indexes; // This numbers the indexes by which the dump knows its code.
    id_vec codes;          // For each such number, this is the code's latest entry in the table.
};

// Points `text` at a copy that lasts as long as the table.
static bool keep(struct dump *dump, struct str *text) {
    text->ptr = arena_copy(&dump->table->text, *text);
    return text->ptr != NULL;
}

static bool add_code(struct dump *dump, uint64_t index, struct jit_code code) {
    uint32_t id = intern_add(&dump->indexes, STR_OBJECT(index));
    if (id == NO_ID)
        return false;
    if (!vec_extend(&dump->codes, (size_t)id + 1))
        return false;
    dump->codes.at[id] = (uint32_t)dump->table->codes.len;
    return vec_push(&dump->table->codes, code);
}

// `rest` is the end of the record, where the bytes are unless the compiler has left them out.
static bool note_bytes(struct dump *dump, struct jit_code *code, struct str rest) {
    uint64_t size = code->end - code->start;
    if (size > rest.len)
        return true;
    code->bytes_offset = dump->record_end - rest.len;
    if (!dump->table->keeps_bytes)
        return true;
    code->bytes = arena_copy(&dump->table->text, str_upto(rest, size));
    return code->bytes != NULL;
}

static bool add_load(struct dump *dump, struct cursor *c, uint64_t time) {
    cursor_array(c, 2, sizeof(uint64_t)); // These are the thread, and the address again.
    uint64_t start = cursor_u64(c);
    uint64_t size = cursor_u64(c);
    uint64_t index = cursor_u64(c);
    struct jit_code code = {.start = start};
    if (dump->debug.start == start)
        code = dump->debug;
    dump->debug = (struct jit_code){0};
    code.end = start + size;
    code.time = time;
    code.name = cursor_text(c);
    if (c->overrun)
        return true;
    if (!note_bytes(dump, &code, c->rest))
        return false;
    if (!keep(dump, &code.name))
        return false;
    return add_code(dump, index, code);
}

static bool add_move(struct dump *dump, struct cursor *c, uint64_t time) {
    cursor_array(c, 3, sizeof(uint64_t)); // These are the thread, and the new and old addresses.
    uint64_t start = cursor_u64(c);
    uint64_t size = cursor_u64(c);
    uint64_t index = cursor_u64(c);
    uint32_t id = intern_find(&dump->indexes, STR_OBJECT(index));
    if (id >= dump->codes.len)
        c->overrun = true;
    if (c->overrun)
        return true;
    assert(dump->codes.at);
    struct jit_code code = dump->table->codes.at[dump->codes.at[id]];
    code.start = start;
    code.end = start + size;
    code.time = time;
    return add_code(dump, index, code);
}

static bool add_debug_info(struct dump *dump, struct cursor *c) {
    struct jit_lines *lines = calloc(1, sizeof *lines);
    if (!lines)
        return false;
    if (!vec_push(&dump->table->lines, lines)) {
        free(lines);
        return false;
    }
    dump->debug = (struct jit_code){.start = cursor_u64(c), .lines = lines};
    lines->base = dump->debug.start;
    if (dump->table->from_v8)
        lines->base += V8_LINE_SHIFT;
    lines->from_v8 = dump->table->from_v8;
    lines->count = cursor_u64(c);
    lines->encoded = c->rest;
    return keep(dump, &lines->encoded);
}

// Fails only if memory runs out. A damaged record leaves the cursor overrun.
static bool add_record(struct dump *dump, struct cursor *c) {
    uint32_t type = cursor_u32(c);
    cursor_u32(c); // This is the size.
    uint64_t time = cursor_u64(c);
    switch (type) {
    case CODE_LOAD:
        return add_load(dump, c, time);
    case CODE_MOVE:
        return add_move(dump, c, time);
    case DEBUG_INFO:
        return add_debug_info(dump, c);
    default:
        return true;
    }
}

// Returns the bytes of the next record, or none if it is not there whole.
static struct str peek_record(struct input *in) {
    struct cursor prefix = cursor_over(input_peek(in, PREFIX_SIZE));
    cursor_u32(&prefix); // This is the type.
    uint32_t size = cursor_u32(&prefix);
    if (size < PREFIX_SIZE || size > LARGEST_RECORD)
        return STR("");
    struct str bytes = input_peek(in, size);
    if (bytes.len < size)
        return STR("");
    return str_upto(bytes, size);
}

static bool read_records(struct dump *dump, struct input *in, uint64_t place) {
    while (input_peek(in, PREFIX_SIZE).len) {
        struct str record = peek_record(in);
        if (!record.len && in->failed)
            return false;
        if (!record.len)
            return diag_loss(in->diag,
                             "%s: byte %" PRIu64 ": the jitdump is cut short, as when its process "
                             "is killed; later code has no names",
                             in->name, place);
        struct cursor c = cursor_over(record);
        dump->record_end = place + record.len;
        if (!add_record(dump, &c))
            return false;
        if (!c.overrun)
            dump->damage.good++;
        else if (!damage_note(&dump->damage, place,
                              "a record is shorter than its fields, or moves unknown code"))
            return false;
        input_consume(in, record.len);
        place += record.len;
    }
    if (in->failed)
        return false;
    return damage_report(&dump->damage, "the jitdump is damaged; record again");
}

// Takes in what the header says. Returns its size, or 0 if there is no whole header.
static size_t peek_header(struct dump *dump, struct input *in) {
    struct cursor c = cursor_over(input_peek(in, HEADER_SIZE));
    uint32_t magic = cursor_u32(&c);
    cursor_u32(&c); // This is the version.
    uint32_t size = cursor_u32(&c);
    dump->table->machine = cursor_u32(&c);
    dump->table->from_v8 = cursor_u32(&c) == V8_MARK;
    cursor_u32(&c); // This is the pid.
    cursor_u64(&c); // This is a time, on any clock.
    dump->table->counts_cycles = cursor_u64(&c) & FLAG_CYCLES;
    if (c.overrun || magic != DUMP_MAGIC)
        return 0;
    if (size < HEADER_SIZE || size > LARGEST_RECORD)
        return 0;
    if (input_peek(in, size).len < size)
        return 0;
    return size;
}

bool jit_read_dump(struct jit_table *table, struct input *in) {
    struct dump dump = {.table = table, .damage = {.in = in, .binary = true}};
    size_t header_size = peek_header(&dump, in);
    if (!header_size && in->failed)
        return false;
    if (!header_size)
        return diag_loss(in->diag,
                         "%s: the jitdump is empty, cut short or in the other byte "
                         "order; let its process end by itself",
                         in->name);
    input_consume(in, header_size);
    bool ok = read_records(&dump, in, header_size);
    intern_free(&dump.indexes);
    vec_free(&dump.codes);
    return ok;
}
