// Routines in jitdumps.
#include <sys/stat.h>

#include "annotate/code_state.h"
#include "base/input.h"
#include "symbol/jit_origin.h"

// The opcodes in one side file.
struct side_file {
    struct str *opcodes; // one for each line
    size_t count;        // their number
};

// Until the table is finished it is in the file's order, so only a LOAD has bytes further on than
// all before it.
static bool list_compilations(struct code_dump *dump) {
    uint64_t latest = 0;
    vec_each (code, &dump->table.codes) {
        if (code->bytes_offset <= latest)
            continue;
        latest = code->bytes_offset;
        if (!vec_push(&dump->compilations, (struct compilation){latest, *code}))
            return false;
    }
    return true;
}

static bool read_dump(struct code_library *library, struct code_dump *dump) {
    struct stat status;
    if (stat(dump->path, &status) == 0)
        dump->built = status.st_mtime;

    // Damage has been reported when the samples were named; here it only leaves code missing.
    struct diag quiet = {0};
    struct input in;
    dump->table.keeps_bytes = true;
    bool ok = input_open(&in, dump->path, &quiet) && jit_read_dump(&dump->table, &in);
    input_close(&in);
    if (!ok && !quiet.failed)
        return false;
    if (!ok)
        diag_warn(library->diag, "%s", quiet.error);
    if (!ok || !dump->table.codes.len)
        dump->why_missing = "the jitdump is damaged or cannot be read; record again";
    else if (!sweep_knows_machine(dump->table.machine))
        dump->why_missing = UNKNOWN_PROCESSOR;
    return list_compilations(dump) && jit_table_finish(&dump->table);
}

static struct code_dump *open_dump(struct code_library *library, struct str recorded) {
    struct code_dump *dump = map_find(&library->dumps, recorded);
    if (dump)
        return dump;
    dump = map_push(&library->dumps, recorded, sizeof *dump);
    if (!dump)
        return NULL;
    struct buf path = {0};
    if (!jit_find_file(recorded, str_of(library->jit_directory), library->search.symfs, &path))
        dump->why_missing = "the jitdump is missing; name its directory with --jit-dir";
    struct str kept;
    bool ok = library_keep(library, &path, &kept);
    buf_free(&path);
    if (!ok)
        return NULL;
    dump->path = kept.ptr;
    if (!dump->why_missing && !read_dump(library, dump))
        return NULL;
    return dump;
}

// Returns the code whose bytes lie at an offset in the file, or NULL.
static const struct jit_code *find_compilation(const struct code_dump *dump, uint64_t offset) {
    size_t after = vec_count_at_most(&dump->compilations, offset);
    if (!after)
        return NULL;
    const struct jit_code *code = &dump->compilations.at[after - 1].code;
    if (offset - code->bytes_offset >= code->end - code->start)
        return NULL;
    return code;
}

static struct known_routine *ensure_routine(struct code_library *library, struct code_dump *dump,
                                            const struct jit_code *jit) {
    struct known_routine *known =
        map_ensure(&dump->routines, STR_OBJECT(jit->bytes_offset), sizeof *known);
    if (!known || known->dump)
        return known;
    known->dump = dump;
    known->jit = jit;
    known->code = (struct machine_code){.bytes = {jit->bytes, jit->end - jit->start},
                                        .address = jit->start,
                                        .machine = dump->table.machine,
                                        .sign = FRAME_POINTER_BY_PROLOGUE};
    // V8's baseline code has a builtin set up its frame, and code that takes over a running loop
    // inherits one.
    if (dump->table.from_v8)
        known->code.sign = FRAME_POINTER_ALWAYS;
    known->routine = (struct routine){.name = jit->name,
                                      .object = str_of(dump->path),
                                      .start = jit->start,
                                      .end = jit->end,
                                      .is_jit = true,
                                      .built = dump->built};
    if (!library_tidy(library, &known->routine.name))
        return NULL;
    return known;
}

bool dump_find_code(struct code_library *library, const struct frame *frame,
                    struct code_position *position) {
    struct code_dump *dump = open_dump(library, frame->object);
    if (!dump)
        return false;
    position->why_missing = dump->why_missing;
    if (position->why_missing)
        return true;
    const struct jit_code *jit = find_compilation(dump, frame->offset);
    if (!jit) {
        position->why_missing =
            "the jitdump has no code at that offset, so it is cut short or from "
            "another run; name the right directory with --jit-dir";
        return true;
    }
    const struct known_routine *known = ensure_routine(library, dump, jit);
    if (!known)
        return false;
    position->routine = &known->routine;
    position->address = jit->start + (frame->offset - jit->bytes_offset);
    return true;
}

struct callee dump_find_callee(const struct known_routine *known,
                               const struct instruction *instruction) {
    if (!instruction->has_target)
        return (struct callee){0};
    const struct jit_table *table = &known->dump->table;
    struct jit_match match = jit_table_find(table, instruction->target, known->jit->time);
    // Code that is compiled in one batch may be written down after its callers.
    if (!match.code && !match.ambiguous)
        match = jit_table_find(table, instruction->target, UINT64_MAX);
    if (!match.code)
        return (struct callee){0};
    return (struct callee){match.code->name, instruction->target - match.code->start};
}

static const struct side_file *open_side_file(struct code_library *library, struct code_dump *dump,
                                              struct str recorded) {
    struct side_file *file = map_find(&dump->side_files, recorded);
    if (file)
        return file;
    file = map_push(&dump->side_files, recorded, sizeof *file);
    if (!file)
        return NULL;
    struct ir_reader reader = {.dump_path = dump->path,
                               .symfs = library->search.symfs,
                               .arena = &library->arena,
                               .diag = library->diag};
    if (!jit_read_ir(&reader, recorded, &file->opcodes, &file->count))
        return NULL;
    if (!file->count && !dump->lacks_side_file) {
        dump->lacks_side_file = true;
        diag_warn(library->diag,
                  "%.*s is missing or empty, so some code has no opcodes; keep the IR files "
                  "beside the dump",
                  STR_ARG(recorded));
    }
    return file;
}

bool dump_find_opcode(struct code_library *library, const struct known_routine *known,
                      struct instruction *instruction) {
    struct jit_origin origin;
    if (!jit_code_origin(known->jit, instruction->address, &origin))
        return false;
    if (!origin.ir_file.len)
        return true;
    const struct side_file *file = open_side_file(library, known->dump, origin.ir_file);
    if (!file)
        return false;
    if (origin.ir_line > 0 && origin.ir_line <= file->count)
        instruction->opcode = file->opcodes[origin.ir_line - 1];
    return true;
}

void code_dump_free(struct code_dump *dump) {
    jit_table_free(&dump->table);
    vec_free(&dump->compilations);
    map_free(&dump->routines);
    map_free(&dump->side_files);
}
