#include "perf/jit.h"

#include <sys/stat.h>

// Sets `path` to the first of --jit-dir's file of that name and the recorded path that exists.
static bool find_file(const struct jit *jit, const char *recorded, const char *directory,
                      struct buf *path) {
    const char *root = jit->options->search.symfs;
    struct str name = str_basename(str_of(recorded));
    for (int attempt = 0; attempt < 3; attempt++) {
        struct stat status;
        path->len = 0;
        if (attempt == 0 && directory)
            buf_printf(path, "%s/%.*s", directory, STR_ARG(name));
        else if (attempt == 2 || (attempt == 1 && root))
            buf_printf(path, "%s%s", attempt == 1 ? root : "", recorded);
        if (!stat(buf_cstr(path), &status) && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

static bool read_table(struct jit *jit, const char *path,
                       bool (*read)(struct jit_table *, struct input *), struct jit_table *table) {
    struct input in;
    bool ok = input_open(&in, path, jit->diag) && read(table, &in);
    input_close(&in);
    return ok;
}

static void convert_cycles(const struct cycle_conversion *c, struct jit_table *table) {
    vec_each (code, &table->codes)
        code->time = c->zero + (uint64_t)((uweight_t)code->time * c->multiplier >> c->shift % 64);
}

// A process that was attached to may have no map record for its dump.
static bool load(struct jit *jit, struct jit_process *p) {
    const char *directory = jit->options->jit_directory;
    struct buf usual = {0}, path = {0};
    bool ok = true;
    buf_printf(&usual, "jit-%d.dump", (int)p->pid);
    if ((p->dump_name || directory) &&
        find_file(jit, p->dump_name ? p->dump_name : buf_cstr(&usual), directory, &path))
        ok = (p->dump_path = strdup(path.ptr)) &&
             read_table(jit, p->dump_path, jit_read_dump, &p->dump);
    usual.len = 0;
    buf_printf(&usual, "/tmp/perf-%d.map", (int)p->pid);
    if (ok && (p->has_map = find_file(jit, buf_cstr(&usual), directory, &path)))
        ok = read_table(jit, path.ptr, jit_read_map, &p->map);
    if (p->dump.counts_cycles)
        convert_cycles(&jit->cycles, &p->dump);
    jit_table_finish(&p->dump);
    jit_table_finish(&p->map);
    ok = ok && !usual.failed && !path.failed;
    buf_free(&usual);
    buf_free(&path);
    return ok;
}

// Reads the process's files on first use.
static struct jit_process *jit_of(struct jit *jit, int32_t pid, const char *dump_name) {
    uintptr_t key[2] = {(uint32_t)pid, (uintptr_t)dump_name};
    struct jit_process *p = map_find(&jit->processes, STR_OBJECT(key));
    if (p)
        return p;
    if (!(p = map_push(&jit->processes, STR_OBJECT(key), sizeof *p)))
        return NULL;
    p->pid = pid;
    p->dump_name = dump_name;
    return load(jit, p) ? p : NULL;
}

static bool clocks_agree(const struct jit *jit, const struct jit_table *dump) {
    const struct perf_attr *attr = jit->header->attrs.at;
    if (dump->counts_cycles)
        return jit->cycles.multiplier && !(attr->flags & ATTR_USE_CLOCKID);
    return attr->flags & ATTR_USE_CLOCKID && attr->clock == CLOCK_MONOTONIC &&
           attr->sample_type & SAMPLE_TIME;
}

// [vsyscall] is the kernel's.
static bool is_anonymous(const struct mapping *mapping) {
    return mapping && mapping->kind == MAPPED_ANONYMOUS && !str_starts(str_of(mapping->name), "[v");
}

// A perf map speaks only for anonymous memory. A dump may also name code inside a binary, unless
// that was mapped later.
static struct jit_match find_in(struct jit *jit, const struct jit_process *p,
                                const struct mapping *mapping, uint64_t address, uint64_t time) {
    bool timed = clocks_agree(jit, &p->dump);
    struct jit_match match = jit_table_find(&p->dump, address, timed ? time : UINT64_MAX);
    jit->wrong_clock |= match.ever && !timed;
    if (timed ? match.code && mapping && mapping->binary && match.code->time < mapping->time
              : match.ambiguous)
        match.code = NULL;
    if (!match.ever && is_anonymous(mapping))
        match.code = jit_table_find(&p->map, address, UINT64_MAX).code;
    return match;
}

bool jit_find(struct jit *jit, const struct process *process, const struct mapping *mapping,
              uint64_t address, uint64_t time, struct jit_place *found) {
    const struct inherited_dump *inherited = &process->inherited;
    *found = (struct jit_place){0};
    if (!is_anonymous(mapping) && !process->jit_dump && !inherited->path)
        return true;
    struct jit_process *p = jit_of(jit, process->pid, process->jit_dump);
    if (!p)
        return false;
    struct jit_match match = find_in(jit, p, mapping, address, time);
    bool varies = match.ever; // the ancestor's part does not, as its time stands still
    if (!match.code && inherited->path) {
        if (!(p = jit_of(jit, inherited->pid, inherited->path)))
            return false;
        match = find_in(jit, p, mapping, address, inherited->forked);
    }
    p->has_nameless |=
        !match.code && is_anonymous(mapping) && !str_starts(str_of(mapping->name), "[");
    *found = (struct jit_place){p, match.code, varies};
    return true;
}

// The side file lies beside the dump, wherever that has moved to.
static bool load_ir(struct jit *jit, const struct jit_process *p, const char *recorded) {
    struct buf directory = {0}, path = {0};
    struct str dump = str_of(p->dump_path), text = {0};
    buf_add(&directory, str_upto(dump, dump.len - str_basename(dump).len));
    buf_char(&directory, '.');
    struct input in = {0};
    bool ok = true;
    if (find_file(jit, recorded, buf_cstr(&directory), &path) &&
        (ok = input_open(&in, path.ptr, jit->diag)))
        text = input_peek(&in, MAX_LINE);
    ok = ok && !in.failed && (text.ptr = arena_copy(&jit->ir_arena, text)) &&
         vec_push(&jit->ir_texts, text);
    input_close(&in);
    buf_free(&directory);
    buf_free(&path);
    return ok;
}

// Or node's garbage in place of one.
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

// From "JS:*name /path/app.js:4:15".
static struct str script_of(struct str name) {
    struct str script = str_word_back(&name);
    while (str_take_back(&script, is_digit).len && str_chop(&script, ":"))
        continue;
    return script;
}

bool jit_describe(struct jit *jit, const struct jit_place *place, uint64_t address,
                  struct source_frame *frame, struct str *opcode) {
    const struct jit_code *code = place->code;
    struct source_frame entry = {.function = code->name};
    if (jit->needs_lines || jit->options->jit_ir)
        jit_code_line(code, address, &entry);
    if (entry.file.len && !is_file_name(entry.file))
        entry.file = script_of(code->name);
    bool is_ir = str_starts(str_basename(entry.file), "jitdump-ir-");
    *frame = jit->needs_lines && !is_ir ? entry : (struct source_frame){.function = code->name};
    *opcode = STR("");
    if (!jit->options->jit_ir || !is_ir || !str_ends(entry.file, ".txt"))
        return true;
    jit->seen_ir = true;
    uint32_t id = intern_add(&jit->ir_paths, entry.file);
    if (id == NO_ID || (id == jit->ir_texts.len &&
                        !load_ir(jit, place->process, intern_key(&jit->ir_paths, id).ptr)))
        return false;
    struct str text = jit->ir_texts.at[id];
    for (uint64_t line = 1; line < entry.line && text.len; line++)
        str_split(&text, '\n');
    text = str_split(&text, '\n');
    *opcode = str_word(&text); // without the operands of ir-ops
    return true;
}

static void report_ir(const struct jit *jit, const char *name) {
    if (jit->options->jit_ir && !jit->seen_ir)
        diag_warn(jit->diag,
                  "%s: --jit-ir found no IR; record SpiderMonkey with IONPERF=ir or ir-ops, and "
                  "leave out perf inject",
                  name);
    for (size_t id = 0; id < jit->ir_texts.len; id++) {
        if (jit->ir_texts.at[id].len)
            continue;
        diag_warn(jit->diag,
                  "%s: %s is missing or empty, so some code has no opcodes; keep the IR files "
                  "beside the dump",
                  name, intern_key(&jit->ir_paths, id).ptr);
        return;
    }
}

void jit_report(const struct jit *jit, const char *name, uint64_t nameless_percent) {
    const struct jit_process *lost_dump = NULL, *silent = NULL;
    for (const struct jit_process *p = NULL; (p = map_next(&jit->processes, p));) {
        if (!p->has_nameless || p->dump_path || p->has_map)
            continue;
        if (p->dump_name)
            lost_dump = p;
        else
            silent = p;
    }
    if (lost_dump)
        diag_warn(
            jit->diag,
            "%s: JIT code has no names, because %s is missing; name its directory with --jit-dir",
            name, lost_dump->dump_name);
    if (silent)
        diag_warn(jit->diag,
                  "%s: process %d runs anonymous code with neither a jitdump nor /tmp/perf-%d.map; "
                  "if either has moved, use --jit-dir, else run node with --perf-prof, "
                  "java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or "
                  "SpiderMonkey with IONPERF",
                  name, (int)silent->pid, (int)silent->pid);
    if (jit->wrong_clock)
        diag_warn(jit->diag,
                  "%s: the jitdump's times do not compare with the recording's, so reused "
                  "addresses have no names; record with perf record -k 1",
                  name);
    if (nameless_percent && !lost_dump && !silent && !jit->wrong_clock)
        diag_warn(jit->diag,
                  "%s: %" PRIu64 "%% of the frames are JIT code that its jitdump or perf map does "
                  "not name; let the process end by itself, and prefer a jitdump, which keeps "
                  "discarded code",
                  name, nameless_percent);
    report_ir(jit, name);
}

void jit_free(struct jit *jit) {
    for (struct jit_process *p = NULL; (p = map_next(&jit->processes, p));) {
        free(p->dump_path);
        jit_table_free(&p->dump);
        jit_table_free(&p->map);
    }
    map_free(&jit->processes);
    intern_free(&jit->ir_paths);
    vec_free(&jit->ir_texts);
    arena_free(&jit->ir_arena);
}
