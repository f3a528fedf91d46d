#include "symbol/jit_origin.h"

#include <sys/stat.h>

#include "base/input.h"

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

bool jit_code_origin(const struct jit_code *code, uint64_t address, struct jit_origin *origin) {
    *origin = (struct jit_origin){.source = {.function = code->name}};
    struct source_frame entry = origin->source;
    if (!jit_code_line(code, address, &entry))
        return false;
    if (entry.file.len && !is_file_name(entry.file))
        entry.file = script_of(code->name);
    if (!is_side_file(entry.file)) {
        origin->source = entry;
    } else if (str_ends(entry.file, ".txt")) {
        origin->ir_file = entry.file;
        origin->ir_line = entry.line;
    }
    return true;
}

// Sets `path` to the three parts joined, and returns whether that is a regular file.
static bool try_path(struct buf *path, struct str root, const char *separator, struct str rest) {
    path->len = 0;
    buf_printf(path, "%.*s%s%.*s", STR_ARG(root), separator, STR_ARG(rest));
    struct stat status;
    return stat(buf_cstr(path), &status) == 0 && S_ISREG(status.st_mode);
}

bool jit_find_file(struct str recorded, struct str directory, const char *symfs, struct buf *path) {
    if (directory.len && try_path(path, directory, "/", str_basename(recorded)))
        return true;
    if (symfs && try_path(path, str_of(symfs), "", recorded))
        return true;
    return try_path(path, STR(""), "", recorded);
}

static bool read_whole(const struct ir_reader *reader, const char *path, struct str *text) {
    struct input in;
    bool ok = input_open(&in, path, reader->diag);
    if (ok) {
        *text = input_peek(&in, MAX_LINE);
        text->ptr = arena_copy(reader->arena, *text);
        ok = text->ptr && !in.failed;
    }
    input_close(&in);
    return ok;
}

static bool split_opcodes(struct arena *arena, struct str text, struct str **opcodes,
                          size_t *count) {
    size_t lines = 0;
    for (struct str rest = text; rest.len; lines++)
        str_split(&rest, '\n');
    if (!lines)
        return true;
    *opcodes = arena_alloc(arena, lines * sizeof **opcodes);
    if (!*opcodes)
        return false;
    for (size_t i = 0; i < lines; i++) {
        struct str line = str_split(&text, '\n');
        (*opcodes)[i] = str_word(&line); // without the operands of ir-ops
    }
    *count = lines;
    return true;
}

bool jit_read_ir(const struct ir_reader *reader, struct str recorded, struct str **opcodes,
                 size_t *count) {
    *count = 0;
    struct str directory = str_of(reader->dump_path);
    directory.len -= str_basename(directory).len;
    if (!directory.len)
        directory = STR(".");

    struct buf path = {0};
    struct str text = {0};
    bool ok = true;
    if (jit_find_file(recorded, directory, reader->symfs, &path))
        ok = read_whole(reader, path.ptr, &text);
    buf_free(&path);
    return ok && split_opcodes(reader->arena, text, opcodes, count);
}
