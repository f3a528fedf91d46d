// The source lines and IR opcodes of JIT code.
#include "perf/jit.h"

#include "symbol/jit_origin.h"

bool jit_varies_within_code(const struct jit *jit) {
    return jit->needs_lines || jit->options->jit_ir;
}

static bool load_ir(struct jit *jit, const struct jit_process *process, struct str recorded) {
    struct ir_reader reader = {.dump_path = process->dump_path,
                               .symfs = jit->options->search.symfs,
                               .arena = &jit->ir.arena,
                               .diag = jit->diag};
    struct ir_text text = {0};
    if (!jit_read_ir(&reader, recorded, &text.opcodes, &text.len))
        return false;
    return vec_push(&jit->ir.texts, text);
}

// Sets `opcode` from a line of a side file.
static bool find_opcode(struct jit *jit, const struct jit_process *process,
                        const struct jit_origin *origin, struct str *opcode) {
    struct ir_files *ir = &jit->ir;
    uint32_t id = intern_add(&ir->paths, origin->ir_file);
    if (id == NO_ID)
        return false;
    if (id == ir->texts.len && !load_ir(jit, process, origin->ir_file))
        return false;
    if (id >= ir->texts.len)
        return false; // an earlier load has failed, and said so
    const struct ir_text *text = &ir->texts.at[id];
    if (origin->ir_line > 0 && origin->ir_line <= text->len)
        *opcode = text->opcodes[origin->ir_line - 1];
    return true;
}

bool jit_describe(struct jit *jit, const struct jit_place *place, uint64_t address,
                  struct source_frame *frame, struct str *opcode) {
    const struct jit_code *code = place->code;
    *frame = (struct source_frame){.function = code->name};
    *opcode = STR("");
    if (!jit_varies_within_code(jit))
        return true;

    struct jit_origin origin;
    if (!jit_code_origin(code, address, &origin))
        return false;
    if (jit->needs_lines)
        *frame = origin.source;
    if (!jit->options->jit_ir || !origin.ir_file.len)
        return true;
    return find_opcode(jit, place->process, &origin, opcode);
}
