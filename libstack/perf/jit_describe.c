// The source lines and IR opcodes of JIT code.
#include "perf/jit.h"

bool jit_varies_within_code(const struct jit *jit) {
    return jit->needs_lines || jit->options->jit_ir;
}

static bool read_ir(struct jit *jit, const char *path, struct str *text) {
    struct input in;
    bool ok = input_open(&in, path, jit->diag);
    if (ok) {
        *text = input_peek(&in, MAX_LINE);
        text->ptr = arena_copy(&jit->ir.arena, *text);
        ok = text->ptr && !in.failed;
    }
    input_close(&in);
    return ok;
}

// Adds a side file's text to `ir`, as a table of its lines' opcodes.
static bool add_ir(struct ir_files *ir, struct str text) {
    struct ir_text table = {0};
    for (struct str rest = text; rest.len; table.len++)
        str_split(&rest, '\n');
    if (!table.len)
        return vec_push(&ir->texts, table);
    table.opcodes = arena_alloc(&ir->arena, table.len * sizeof *table.opcodes);
    if (!table.opcodes)
        return false;
    for (size_t i = 0; i < table.len; i++) {
        struct str line = str_split(&text, '\n');
        table.opcodes[i] = str_word(&line); // without the operands of ir-ops
    }
    return vec_push(&ir->texts, table);
}

// The side file lies beside the dump, wherever that has moved to.
static bool load_ir(struct jit *jit, const struct jit_process *process, const char *recorded) {
    struct str dump = str_of(process->dump_path);
    struct buf directory = {0};
    buf_add(&directory, str_upto(dump, dump.len - str_basename(dump).len));
    buf_char(&directory, '.');

    struct buf path = {0};
    struct str text = {0};
    bool ok = true;
    if (jit_locate_file(jit, recorded, buf_cstr(&directory), &path))
        ok = read_ir(jit, path.ptr, &text);
    buf_free(&directory);
    buf_free(&path);
    return ok && add_ir(&jit->ir, text);
}

// Sets `opcode` from a line of a side file.
static bool find_opcode(struct jit *jit, const struct jit_process *process,
                        const struct source_frame *entry, struct str *opcode) {
    struct ir_files *ir = &jit->ir;
    uint32_t id = intern_add(&ir->paths, entry->file);
    if (id == NO_ID)
        return false;
    if (id == ir->texts.len && !load_ir(jit, process, intern_key(&ir->paths, id).ptr))
        return false;
    if (id >= ir->texts.len)
        return false; // an earlier load has failed, and said so
    const struct ir_text *text = &ir->texts.at[id];
    if (entry->line > 0 && entry->line <= text->len)
        *opcode = text->opcodes[entry->line - 1];
    return true;
}

// node writes garbage in place of some scripts' names.
static bool is_file_name(struct str text) {
    for (struct str rest = text; rest.len;) {
        uint32_t code;
        size_t size = str_decode_utf8(rest, &code);
        if (!size || code < ' ')
            return false;
        rest = str_from(rest, size);
    }
    return str_has(text, ".") || str_has(text, ":");
}

// Returns the path in "JS:*name /path/app.js:4:15".
static struct str script_of(struct str name) {
    struct str script = str_word_back(&name);
    while (str_take_back(&script, is_digit).len && str_chop(&script, ":"))
        continue;
    return script;
}

// SpiderMonkey's older releases use the second name.
static bool is_side_file(struct str path) {
    struct str name = str_basename(path);
    if (str_starts(name, "jitdump-ir-"))
        return true;
    return str_starts(name, "jitdump-script-") && str_ends(name, ".txt");
}

bool jit_describe(struct jit *jit, const struct jit_place *place, uint64_t address,
                  struct source_frame *frame, struct str *opcode) {
    const struct jit_code *code = place->code;
    *frame = (struct source_frame){.function = code->name};
    *opcode = STR("");
    if (!jit_varies_within_code(jit))
        return true;

    struct source_frame entry = *frame;
    if (!jit_code_line(code, address, &entry))
        return false;
    if (entry.file.len && !is_file_name(entry.file))
        entry.file = script_of(code->name);
    if (!is_side_file(entry.file)) {
        if (jit->needs_lines)
            *frame = entry;
        return true;
    }
    if (!jit->options->jit_ir || !str_ends(entry.file, ".txt"))
        return true;
    return find_opcode(jit, place->process, &entry, opcode);
}
